#include "base/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "base/files.hpp"

namespace gpclab {

ProgramResult run_program(const std::vector<std::string>& words,
                          const std::filesystem::path& folder,
                          const std::vector<std::string>& hidden) {
  if (!folder.empty()) {
    // posix_spawn can change the folder only from glibc 2.29 on, which many clusters lack.
    std::vector<std::string> wrapped{"/bin/sh", "-c", R"(cd "$0" && exec "$@")", absolute(folder)};
    wrapped.insert(wrapped.end(), words.begin(), words.end());
    return run_program(wrapped, {}, hidden);
  }
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  std::vector<char*> variables;
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    if (std::ranges::none_of(hidden, [&](const std::string& start) {
          return std::string_view(*variable).starts_with(start);
        })) {
      variables.push_back(*variable);
    }
  }
  variables.push_back(nullptr);

  // The output goes to files, since a pipe could fill up while we wait.
  const TemporaryFolder streams;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (streams / "output").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (streams / "errors").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    return {ProgramResult::kNotFound, "",
            "cannot run " + words[0] + ": " + std::generic_category().message(error)};
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          read_file(streams / "output"), read_file(streams / "errors")};
}

}  // namespace gpclab
