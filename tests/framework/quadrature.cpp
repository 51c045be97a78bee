#include "gpclab/numerics/quadrature.hpp"

#include <limits>

#include "gpclab/numerics/special.hpp"
#include "support/support.hpp"

namespace gpclab::tests {
namespace {

void check_tilt(const Gaussian& base, const Tilted& found, const Tilted& exact) {
  INFO("mean " << base.mean << ", variance " << base.variance);
  const Gaussian moments = exact.moments(base);
  const double tolerance = 1e-10 * (1 + std::abs(exact.log_normalizer));
  CHECK_THAT(found.log_normalizer, WithinAbs(exact.log_normalizer, tolerance / 100));
  CHECK_THAT(found.moments(base).mean,
             WithinAbs(moments.mean, tolerance * std::sqrt(base.variance)));
  CHECK_THAT(found.moments(base).variance, WithinAbs(moments.variance, tolerance * base.variance));
}

}  // namespace

TEST_CASE("Quadrature matches closed forms from narrow Gaussians to wide ones") {
  const Gaussian base{GENERATE(-300.0, -8.0, 0.0, 0.3, 50.0), GENERATE(1e-6, 0.1, 1.0, 100.0, 1e8)};
  const auto smoothed_step = [&](double noise) {
    const double spread = noise + base.variance;
    const Derivatives at = log_normal_cdf_derivatives(base.mean / std::sqrt(spread));
    return Tilted{at.value, at.first / std::sqrt(spread), at.second / spread};
  };
  check_tilt(base, tilt(base, log_normal_cdf, 0), smoothed_step(1));
  if (base.variance > 0.01) {
    const auto step = [](double f) { return std::log(f > 0 ? 1.0 : 0.0); };
    check_tilt(base, tilt(base, step, 0), smoothed_step(0));
  }

  // A narrow Gaussian factor, as in regression.
  constexpr double kNoise = 1e-3;
  const auto log_gaussian = [](double x, double variance) {
    return -x * x / (2 * variance) - std::log(variance) / 2 - kLogSqrtTwoPi;
  };
  const double spread = base.variance + kNoise;
  check_tilt(base,
             tilt(
                 base, [&](double f) { return log_gaussian(f - 2, kNoise); }, 2),
             {log_gaussian(base.mean - 2, spread), (2 - base.mean) / spread, -1 / spread});
}

TEST_CASE("Quadrature takes any finite width and refuses a Gaussian that is not finite") {
  CHECK_THAT(tilt({0, 1e300}, log_normal_cdf, 0).log_normalizer, WithinAbs(std::log(0.5), 1e-12));

  const double bad = GENERATE(std::numeric_limits<double>::infinity(), std::nan(""));
  for (const Gaussian& base : {Gaussian{0, bad}, Gaussian{bad, 1}}) {
    CHECK_THROWS_WITH(tilt(base, log_normal_cdf, 0), contains("overflowed, or is NaN"));
    CHECK_THROWS_WITH(expect(base, log_normal_cdf, 0), contains("overflowed, or is NaN"));
  }
}

}  // namespace gpclab::tests
