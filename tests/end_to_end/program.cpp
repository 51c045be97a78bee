#include "end_to_end/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>

#include "base/files.hpp"
#include "data/csv.hpp"

namespace gpclab::tests {

Program::Program(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), GPCLAB_PROGRAM);
  std::vector<char*> words(arguments.size() + 1);
  std::ranges::transform(arguments, words.begin(), [](std::string& word) { return word.data(); });
  std::string plugins = "GPCLAB_PLUGIN_PATH=" GPCLAB_TEST_PLUGIN;
  std::vector<char*> environment{plugins.data()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    environment.push_back(*variable);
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

Outcome Program::wait() {
  int status = 0;
  REQUIRE(waitpid(process_, &status, 0) == process_);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(streams_ / "out"),
          read_file(streams_ / "err")};
}

std::vector<std::string> timeless_cells(const std::filesystem::path& folder) {
  const CsvTable table(folder / "results.csv");
  std::vector<std::string> cells;
  for (Index row = 0; row < table.rows(); ++row) {
    for (Index column = 0; column < table.columns(); ++column) {
      if (table.header()[column] != "seconds") {
        cells.push_back(fmt::format("{}={}", table.header()[column], table.cell(row, column)));
      }
    }
  }
  return cells;
}

}  // namespace gpclab::tests
