// The probit and logit likelihoods (Rasmussen and Williams 2006, section 3.4). Each is
// p(y | f) = link(y f) for y = ±1.
#include <cmath>
#include <limits>

#include "likelihoods.hpp"
#include "sigmoid_integral.hpp"

namespace gpclab::likelihoods {
namespace {

Array applied(void (*function)(std::span<double>), Array x) {
  function(entries(x));
  return x;
}

/// The nodes and weights of the trapezoid rule for a standard normal, with 2 `half` + 1 points on
/// ±8.5. `half` is below 128.
const std::pair<Array, Array>& normal_rule(Index half) {
  static const auto rules = [] {
    std::array<std::pair<Array, Array>, 128> all;
    for (Index k = 0; auto& [x, weights] : all) {
      x = Array::LinSpaced(2 * k++ + 1, -8.5, 8.5);
      weights = applied(vectorized::exp, -0.5 * x.square());
      weights /= weights.sum();
    }
    return all;
  }();
  return rules.at(half);
}

/// Handles the sign of the label, for any link with link(z) + link(-z) = 1.
class Link : public SmoothLikelihood {
 public:
  [[nodiscard]] bool log_concave() const final { return true; }

  [[nodiscard]] Derivatives derivatives(const Observation& y, double f) const final {
    const Derivatives at = log_link(y.sign() * f);
    return {at.value, y.sign() * at.first, at.second, y.sign() * at.third};
  }

  [[nodiscard]] Tilted tilted(const Observation& y, const Gaussian& base) const final {
    const Tilted at = integral({y.sign() * base.mean, base.variance});
    return {at.log_normalizer, y.sign() * at.slope, at.curvature};
  }

  /// Neither link has a singularity within 2.8 of the real line, so the trapezoidal rule gives 13
  /// digits. The curvature comes from Stein's identity. A wide Gaussian would need too many nodes,
  /// so it goes to adaptive quadrature.
  [[nodiscard]] Expected expected(const Observation& y, const Gaussian& base) const final {
    const double sd = std::sqrt(base.variance);
    if (sd > 8) {
      return ScalarLikelihood::expected(y, base);
    }
    if (!(sd > 1e-5)) {
      const Derivatives at = derivatives(y, base.mean);
      return {at.value + base.variance * at.second / 2, at.first, at.second};
    }
    const auto half = static_cast<Index>(8.5 * std::max(1.4, 1.8 * sd)) + 1;
    const auto& [x, weights] = normal_rule(half);
    const Array z = y.sign() * base.mean + sd * x;
    const Array slopes = weights * log_link_slopes(z);
    return {(weights * log_links(z)).sum(), y.sign() * slopes.sum(),
            std::min((slopes * x).sum() / sd, 0.0)};
  }

  [[nodiscard]] Vector log_densities(const Observations& y, const MatrixView& f) const final {
    return log_links((2 * y.targets.values.array() - 1) * f.array());
  }

  [[nodiscard]] Matrix slopes(const Observations& y, const MatrixView& f) const final {
    const Array signs = 2 * y.targets.values.array() - 1;
    return signs * log_link_slopes(signs * f.array());
  }

  /// The less likely class is integrated, since subtracting from 1 would lose its digits.
  [[nodiscard]] Prediction predict_gaussian(const GaussianLatents& f) const final {
    const Array less = log_integrals(-f.mean.array().abs(), f.covariance);
    const Array more = applied(vectorized::log1p, -applied(vectorized::exp, less));
    Matrix both(less.size(), 2);
    both << (f.mean.array() > 0).select(less, more), (f.mean.array() > 0).select(more, less);
    return {.log_probabilities = std::move(both)};
  }

 private:
  [[nodiscard]] virtual Derivatives log_link(double z) const = 0;
  [[nodiscard]] virtual Tilted integral(const Gaussian& base) const = 0;
  // These vectorised forms serve the samplers.
  [[nodiscard]] virtual Array log_links(Array z) const = 0;
  [[nodiscard]] virtual Array log_link_slopes(const Array& z) const = 0;
  [[nodiscard]] virtual Array log_integrals(const Array& mean, const Array& variance) const = 0;
};

class Probit final : public Link, public GaussianThreshold {
 public:
  [[nodiscard]] double noise_variance() const override { return 1; }

  [[nodiscard]] Interval interval(const Observation& y) const override {
    constexpr double kEnd = std::numeric_limits<double>::infinity();
    return y.sign() > 0 ? Interval{0, kEnd} : Interval{-kEnd, 0};
  }

 private:
  [[nodiscard]] Derivatives log_link(double z) const override {
    return log_normal_cdf_derivatives(z);
  }

  /// ∫ Φ(f) N(f; mean, variance) df = Φ(mean / √(1 + variance)).
  [[nodiscard]] Tilted integral(const Gaussian& base) const override {
    const double total = 1 + base.variance;
    const Derivatives at = log_normal_cdf_derivatives(base.mean / std::sqrt(total));
    return {at.value, at.first / std::sqrt(total), at.second / total};
  }

  [[nodiscard]] Array log_links(Array z) const override {
    return applied(vectorized::log_normal_cdf, std::move(z));
  }

  /// With Mills' ratio R, φ/Φ is 1 / R(-z) below zero and φ / (1 - φ R(z)) above it.
  [[nodiscard]] Array log_link_slopes(const Array& z) const override {
    const Array ratio = applied(vectorized::mills_ratio, z.abs());
    const Array density = applied(vectorized::exp, -0.5 * z.max(0).square() - kLogSqrtTwoPi);
    return density / (z < 0).select(density * ratio, 1 - density * ratio);
  }

  [[nodiscard]] Array log_integrals(const Array& mean, const Array& variance) const override {
    return log_links(mean / (1 + variance).sqrt());
  }
};

class Logit final : public Link, public LogisticForm {
  [[nodiscard]] Derivatives log_link(double z) const override { return log_sigmoid_derivatives(z); }
  [[nodiscard]] Tilted integral(const Gaussian& base) const override {
    return sigmoid_integral(base);
  }

  [[nodiscard]] Array log_links(Array z) const override {
    return applied(vectorized::log_sigmoid, std::move(z));
  }

  [[nodiscard]] Array log_link_slopes(const Array& z) const override {
    return 1 / (1 + applied(vectorized::exp, z));
  }

  [[nodiscard]] Array log_integrals(const Array& mean, const Array& variance) const override {
    return mean.binaryExpr(variance, [](double m, double v) {
      return sigmoid_integral({m, v}).log_normalizer;
    });
  }
};

}  // namespace

void add_binary(Registry& registry) {
  const std::string book = "Rasmussen and Williams (2006), section 3.4";
  registry.add<Probit>({"probit",
                        "The probit likelihood for two classes, p(y | f) = Phi(y f), where Phi is "
                        "the normal distribution function.",
                        book});
  registry.add<Logit>(
      {"logit", "The logistic likelihood for two classes, p(y | f) = 1 / (1 + exp(-y f)).", book});
}

}  // namespace gpclab::likelihoods
