#include "report/statistics.hpp"

#include <fmt/format.h>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include <algorithm>
#include <cmath>

namespace gpclab {
namespace {

using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

}  // namespace

std::string Average::text() const {
  if (count == 0) {
    return "undefined";
  }
  if (!std_error || !(*std_error > 1e-9 && *std_error < 1e6)) {
    return std_error ? fmt::format("{:.5g} ± {:.2g}", mean, *std_error)
                     : fmt::format("{:.5g}", mean);
  }
  // From 0.995 up, two digits round to 1.0.
  const int decimals =
      std::max(0, 1 - static_cast<int>(std::floor(std::log10(*std_error / 0.995))));
  return fmt::format("{:.{}f} ± {:.{}f}", mean, decimals, *std_error, decimals);
}

Average average(const std::vector<double>& values) {
  const Eigen::Map<const Array> x(values.data(), std::ssize(values));
  const auto n = static_cast<double>(x.size());
  Average result{x.size(), values.empty() ? 0 : x.sum() / n};
  if (values.size() > 1 && std::isfinite(result.mean)) {
    result.std_error = std::sqrt((x - result.mean).square().sum() / (n * (n - 1)));
  }
  return result;
}

Average average_score(const Series& series, std::size_t metric) {
  std::vector<double> values;
  for (const CellResult& cell : series.cells) {
    if (!cell.scores.empty() && cell.scores[metric]) {
      values.push_back(*cell.scores[metric]);
    }
  }
  return average(values);
}

Average average_seconds(const Series& series) {
  std::vector<double> seconds;
  for (const CellResult& cell : series.cells) {
    if (!cell.scores.empty()) {
      seconds.push_back(cell.seconds);
    }
  }
  return average(seconds);
}

Verdict judge(const Expectation& expectation, const Results& results) {
  bool whole = true;
  const auto mean = [&](std::size_t k) {
    const Average found = average_score(results.series[k], expectation.metric);
    whole = whole && found.count == std::ssize(results.series[k].cells);
    return found.mean;
  };
  std::vector<double> means;
  std::ranges::transform(expectation.series, std::back_inserter(means), mean);
  const double measured = (expectation.over == "min"   ? std::ranges::min(means)
                           : expectation.over == "max" ? std::ranges::max(means)
                                                       : average(means).mean) -
                          (expectation.minus ? mean(*expectation.minus) : 0);
  return whole
             ? Verdict{measured, measured >= expectation.lowest && measured <= expectation.highest}
             : Verdict();
}

std::optional<double> paired_p_value(const std::vector<double>& differences, double overlap) {
  const Average found = average(differences);
  if (!found.std_error) {
    return std::nullopt;
  }
  if (found.mean == 0) {
    return 1;
  }
  const auto k = static_cast<double>(found.count);
  const double t_squared = std::pow(found.mean / *found.std_error, 2) / (1 + k * overlap);
  return boost::math::ibeta((k - 1) / 2, 0.5, (k - 1) / (k - 1 + t_squared), InDouble());
}

Friedman friedman_test(const Matrix& values) {
  const Matrix ranks = Matrix::NullaryExpr(values.rows(), values.cols(), [&](Index i, Index j) {
    const auto row = values.row(i).array();
    return static_cast<double>((row < row[j]).count() + (row <= row[j]).count() + 1) / 2;
  });
  // The spread of the mean ranks, relative to that of all the ranks.
  const auto n = static_cast<double>(values.rows());
  const auto k = static_cast<double>(values.cols());
  Friedman result{ranks.colwise().mean()};
  if (const double spread = (ranks.array() - (k + 1) / 2).square().sum(); spread > 0) {
    result.statistic =
        (k - 1) * n * n * (result.mean_ranks.array() - (k + 1) / 2).square().sum() / spread;
    result.p_value = boost::math::gamma_q((k - 1) / 2, result.statistic / 2, InDouble());
  }
  return result;
}

}  // namespace gpclab
