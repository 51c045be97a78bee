// Running another program and collecting its output.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gpclab {

struct ProgramResult {
  /// A shell gives this status to a program that could not be started.
  static constexpr int kNotFound = 127;

  /// If a signal ended the program, the status is minus its number.
  int status;
  std::string output;
  std::string errors;
};

/// Runs a program found on PATH, and waits for it. No shell interprets the words. It gets
/// this process's environment, without the variables whose names start with any of `hidden`.
ProgramResult run_program(const std::vector<std::string>& words,
                          const std::filesystem::path& folder = {},
                          const std::vector<std::string>& hidden = {});

}  // namespace gpclab
