#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <string_view>
#include <vector>

namespace gpclab::benchmarks {

inline double seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Prints measurements beside their targets, and remembers whether any was missed.
class Scorecard {
 public:
  void at_most(std::string_view what, double measured, double target) {
    print(what, measured, "at most", target, measured <= target);
  }
  void at_least(std::string_view what, double measured, double target) {
    print(what, measured, "at least", target, measured >= target);
  }
  [[nodiscard]] int exit_status() const { return missed_ ? 1 : 0; }

 private:
  void print(std::string_view what, double measured, std::string_view relation, double target,
             bool met) {
    fmt::print("{:<7}{:<58}{:>10.3g}   {} {:g}\n", met ? "met" : "MISSED", what, measured, relation,
               target);
    missed_ = missed_ || !met;
  }

  bool missed_ = false;
};

}  // namespace gpclab::benchmarks
