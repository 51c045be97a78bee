// Draws from the tilted density p(y | f) N(f; c, s²) for many centres c, by table lookup. The table
// need not be exact: a particle's weight uses the true likelihood, and the density that it was
// drawn from. A poor table costs only variance.
#pragma once

#include <functional>
#include <vector>

#include "gpclab/model/likelihood.hpp"

namespace gpclab::orthant {

/// A piecewise linear interpolant of one row's log likelihood, less its site's linear term. Its end
/// pieces go on for ever.
class Polyline {
 public:
  /// It is most accurate where the log likelihood is near its value at `bulk.mean`. It spans
  /// `range` and `feature`, a point where the likelihood may change fast.
  Polyline(const std::function<double(double)>& log_likelihood, const Gaussian& bulk,
           Interval range, double feature);

  /// The largest curvature where the log likelihood is within reach of the bulk.
  [[nodiscard]] double curvature() const;

  std::vector<double> knots;
  /// These are relative to the value at the bulk's mean.
  std::vector<double> values;
};

class QuantileTable {
 public:
  /// Tabulates centres within `range`, and extrapolates beyond.
  QuantileTable(const Polyline& log_likelihood, double sd, Interval range, double feature);

  /// Maps each standard normal z to the draw (f - c) / s that has the same quantile. `slopes` gets
  /// the map's derivatives in z.
  void transform(const Array& centres, const Array& z, Array& draws, Array& slopes) const;

  /// Starts to fetch the table into the cache, which all the tables together would overflow.
  void prefetch() const;

  /// The map is linear between this many equally spaced values of z, from -kReach to kReach.
  static constexpr int kLevels = 37;
  static constexpr double kReach = 4.5;
  using Quantiles = std::array<double, kLevels>;

 private:
  std::vector<double> centres_;
  std::vector<Quantiles> quantiles_;
};

}  // namespace gpclab::orthant
