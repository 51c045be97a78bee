#pragma once

#include <sys/types.h>

#include "support/support.hpp"

namespace gpclab::tests {

struct Outcome {
  /// The exit status, or minus the signal that ended the program.
  int status;
  std::string out;
  std::string err;
};

/// The gpclab program, running with the tests' plugin on its path.
class Program {
 public:
  explicit Program(std::vector<std::string> arguments);

  void send(int signal) const;
  Outcome wait();

 private:
  Scratch streams_;
  pid_t process_ = 0;
};

inline Outcome gpclab(std::vector<std::string> arguments) {
  return Program(std::move(arguments)).wait();
}

/// A result folder's results.csv, without the column of seconds.
std::vector<std::string> timeless_cells(const std::filesystem::path& folder);

}  // namespace gpclab::tests
