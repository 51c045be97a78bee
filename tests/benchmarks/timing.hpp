// How the benchmarks measure time and memory. Every repeated measurement goes through `medians`.
#pragma once

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <vector>

#include "gpclab/base/error.hpp"
#include "gpclab/base/stopwatch.hpp"
#include "numerics/blas.hpp"

namespace gpclab::benchmarks {

/// Does some work once, and returns a figure for it. That is usually its time in seconds.
using Measurement = std::function<double()>;

/// The wall time of one call.
inline double seconds(const std::function<void()>& work) {
  Stopwatch watch;
  work();
  return watch.lap();
}

/// The measurement of the wall time of `work`.
inline Measurement timed(std::function<void()> work) {
  return [work = std::move(work)] { return seconds(work); };
}

/// Takes each measurement once a round, and returns the median of each. They take turns, so that
/// all of them meet the same load on the machine.
template <std::size_t Count>
std::array<double, Count> medians(int rounds, const std::array<Measurement, Count>& measurements) {
  std::array<std::vector<double>, Count> figures;
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t k = 0; k < Count; ++k) {
      figures[k].push_back(measurements[k]());
    }
  }
  std::array<double, Count> result{};
  for (std::size_t k = 0; k < Count; ++k) {
    std::sort(figures[k].begin(), figures[k].end());
    result[k] = (figures[k][(rounds - 1) / 2] + figures[k][rounds / 2]) / 2;
  }
  return result;
}

inline double median(int rounds, const Measurement& measurement) {
  return medians<1>(rounds, {measurement})[0];
}

/// Times one Cholesky factorisation of order n, the unit in which the cost of a fit is stated. The
/// matrix is filled beforehand, so the time includes no page faults.
inline double cholesky_seconds(Index n) {
  Matrix matrix = allocate(n, n);
  matrix.setConstant(0.5);
  matrix.diagonal().array() += 1;
  return seconds([&] {
    if (!blas::Routines<double>::potrf(matrix)) {
      throw NumericalError("the matrix to be factorised is not positive definite");
    }
  });
}

/// The operations a second that BLAS reaches in a product of square matrices.
inline double product_rate(Index order) {
  const Matrix a = Matrix::Constant(order, order, 0.5);
  Matrix c = a;
  return 2 * std::pow(order, 3) /
         median(5, timed([&] {
                  blas::Routines<double>::gemm(1, a, Use::plain, a, Use::transposed, 0, c);
                }));
}

/// The most memory that this process has held so far.
inline double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024;
}

/// The wall time and the peak memory of some work.
struct Cost {
  double seconds;
  double bytes;
};

/// Does the work in a child process, so that the peak of memory is that of the work alone. The
/// caller must have started no threads, and must hold little memory.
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

}  // namespace gpclab::benchmarks
