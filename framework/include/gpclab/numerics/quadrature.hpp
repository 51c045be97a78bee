#pragma once

#include <functional>

namespace gpclab {

/// A normal distribution in one dimension.
struct Gaussian {
  double mean = 0;
  double variance = 1;
};

/// Z = ∫ t(f) N(f; mean, variance) df, and the first two derivatives of log Z in the mean. They
/// give the moments of the tilted distribution t N / Z, and stay accurate as the variance vanishes.
struct Tilted {
  double log_normalizer = 0;
  double slope = 0;
  double curvature = 0;

  [[nodiscard]] Gaussian moments(const Gaussian& base) const {
    return {.mean = base.mean + base.variance * slope,
            .variance = base.variance * (1 + base.variance * curvature)};
  }
};

/// Tilts a Gaussian by exp(log_factor), by adaptive quadrature to about 12 digits. The Gaussian may
/// be far wider or narrower than the factor, or far from it. `landmark` is where the factor changes
/// fastest; it may jump there. A variance below 1e-12 counts as 1e-12.
Tilted tilt(const Gaussian& base, const std::function<double(double)>& log_factor, double landmark);

}  // namespace gpclab
