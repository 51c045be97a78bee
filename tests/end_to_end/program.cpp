#include "end_to_end/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "base/files.hpp"
#include "data/rows.hpp"

namespace gpclab::tests {

Program::Program(std::vector<std::string> arguments, std::vector<std::string> variables) {
  arguments.insert(arguments.begin(), program_file());
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
  variables.emplace_back("GPCLAB_PLUGIN_PATH=" + test_plugin_file());
  std::vector<char*> environment(variables.size());
  std::ranges::transform(variables, environment.begin(),
                         [](std::string& word) { return word.data(); });
  for (char** variable = environ; *variable != nullptr; ++variable) {
    // Of two settings a shell would take the last, and getenv the first.
    const std::string_view name(*variable, std::strcspn(*variable, "=") + 1);
    if (std::ranges::none_of(variables, [&](const auto& own) { return own.starts_with(name); })) {
      environment.push_back(*variable);
    }
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 1, (streams_ / "out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, 2, (streams_ / "err").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  const int error =
      posix_spawn(&process_, words[0], &actions, nullptr, words.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  REQUIRE(error == 0);
}

void Program::send(int signal) const { kill(process_, signal); }

void Program::await_error_text(const std::string& text) const {
  for (int tick = 0; tick < 6000 && read_file(streams_ / "err").find(text) == std::string::npos;
       ++tick) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

Outcome Program::wait() {
  int status = 0;
  REQUIRE(waitpid(process_, &status, 0) == process_);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(streams_ / "out"),
          read_file(streams_ / "err")};
}

void await_files(const std::filesystem::path& folder, long count) {
  const auto is_whole = [](const auto& entry) {
    return entry.path().extension() != AtomicFile::kPartial;
  };
  std::error_code missing;
  for (int tick = 0;
       tick < 60'000 && std::ranges::count_if(std::filesystem::directory_iterator(folder, missing),
                                              is_whole) < count;
       ++tick) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

std::vector<std::string> timeless_cells(const std::filesystem::path& folder) {
  const auto table = open_rows(folder / "results.csv", {{.delimiter = ',', .header = true}});
  std::vector<std::string> cells;
  for (Row row; table->next(row);) {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (!table->names[column].ends_with("seconds")) {
        cells.push_back(fmt::format("{}={}", table->names[column], row.cells[column]));
      }
    }
  }
  return cells;
}

}  // namespace gpclab::tests
