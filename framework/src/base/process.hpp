#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpclab {

struct Finished {
  /// As a shell gives it for a program that could not be started.
  static constexpr int kNotFound = 127;

  /// The exit status, or minus the signal that ended the program.
  int status;
  std::string output;
  std::string errors;
};

/// Runs a program, which is looked for on PATH, and waits for it. No shell sees the words.
Finished run_program(const std::vector<std::string>& words,
                     const std::filesystem::path& folder = {});

}  // namespace gpclab
