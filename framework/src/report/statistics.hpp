#pragma once

#include <optional>
#include <string>

#include "study/expectation.hpp"

namespace gpclab {

/// A mean over the cells of one setting.
struct Average {
  /// Of the cells that have a value.
  Index count = 0;
  double mean = 0;
  /// The standard deviation over √count, if there are several. Folds share training rows, so it
  /// describes their spread and understates the error on fresh data.
  std::optional<double> std_error{};

  /// "-95.31 ± 0.72", to two digits of the error.
  [[nodiscard]] std::string text() const;
};

Average average(const std::vector<double>& values);
Average average_score(const Series& series, std::size_t metric);
/// Over the cells that succeeded.
Average average_seconds(const Series& series);

struct Verdict {
  /// Nothing unless every cell concerned has a value.
  std::optional<double> measured{};
  bool met = false;
};

Verdict judge(const Expectation& expectation, const Results& results);

/// The two-sided p-value of a t-test that paired differences have mean zero. Splits that share rows
/// are not independent, so the variance of the mean is s² (1 / k + overlap), with the test rows
/// for each training row as the overlap (Nadeau and Bengio 2003). Nothing for fewer than two.
std::optional<double> paired_p_value(const std::vector<double>& differences, double overlap);

struct Friedman {
  /// Of each column; ties share their ranks.
  Vector mean_ranks;
  /// With the correction for ties, and its tail under χ² with one degree fewer than the columns.
  double statistic = 0;
  double p_value = 1;
};

/// Whether the columns differ, from their ranks within each row. The least value ranks first.
Friedman friedman_test(const Matrix& values);

}  // namespace gpclab
