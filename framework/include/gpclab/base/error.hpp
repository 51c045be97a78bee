// The three ways in which work ends early.
#pragma once

#include <stdexcept>
#include <string>

namespace gpclab {

/// A place in a user's file. Lines and columns count from 1; 0 means unknown.
struct Location {
  std::string file{};
  long line = 0;
  long column = 0;

  /// "file:line:column", without the parts that are unknown.
  [[nodiscard]] std::string text() const;
};

/// A mistake in a file, an option or a command line.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause) : InputError({}, cause) {}
  InputError(const Location& where, const std::string& cause);

  /// Whether the message already says where the mistake is.
  [[nodiscard]] bool located() const { return located_; }

 private:
  bool located_;
};

/// A computation on valid input that cannot give a number worth trusting.
class NumericalError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown by Context::checkpoint once the user has asked to stop.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace gpclab
