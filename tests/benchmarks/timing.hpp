#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <string_view>
#include <vector>

#include "gpclab/base/error.hpp"
#include "numerics/blas.hpp"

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

/// Factorises memory that is already mapped, so the unit has no page faults in it.
class Unit {
 public:
  explicit Unit(Index n) : matrix_(Matrix::Identity(n, n).array() + 0.5), work_(allocate(n, n)) {}

  double time() {
    work_ = matrix_;
    return seconds([&] {
      if (!blas::potrf(work_)) {
        throw NumericalError("the unit's matrix is not positive definite");
      }
    });
  }

 private:
  Matrix matrix_;
  Matrix work_;
};

/// The operations a second of a product of square matrices.
inline double product_rate(Index order) {
  const Matrix a = Matrix::Constant(order, order, 0.5);
  Matrix c = a;
  std::vector<double> times(5);
  std::ranges::generate(times, [&] {
    return seconds([&] { blas::gemm(1, a, Use::plain, a, Use::transposed, 0, c); });
  });
  return 2 * std::pow(order, 3) / median(times);
}

/// The most memory that this process has held so far.
inline double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024;
}

struct Cost {
  double seconds;
  double bytes;
};

/// In a process of its own, so that the peak of memory is its own too. The caller must
/// have started no threads, and hold little.
inline Cost cost_of(const std::function<void()>& work) {
  rusage usage{};
  int status = 0;
  std::fflush(stdout);
  const double time = seconds([&] {
    const pid_t child = fork();
    if (child == 0) {
      work();
      _exit(0);
    }
    wait4(child, &status, 0, &usage);
  });
  if (status != 0) {
    throw std::runtime_error("the work failed");
  }
  return {time, static_cast<double>(usage.ru_maxrss) * 1024};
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
    std::fflush(stdout);
    missed_ = missed_ || !met;
  }

  bool missed_ = false;
};

}  // namespace gpclab::benchmarks
