// The two classical links: p(y | f) = link(y f) for y = ±1.
#include <cmath>

#include "gpclab/model/likelihood.hpp"
#include "gpclab/registry/plugin.hpp"
#include "sigmoid_integral.hpp"

namespace gpclab::likelihoods {
namespace {

/// ∫ Φ(f) N(f; mean, variance) df = Φ(mean / √(1 + variance)).
Tilted probit_integral(const Gaussian& base) {
  const double spread = 1 + base.variance;
  const Derivatives at = log_normal_cdf_derivatives(base.mean / std::sqrt(spread));
  return {at.value, at.first / std::sqrt(spread), at.second / spread};
}

template <Derivatives (*LogLink)(double), Tilted (*Integral)(const Gaussian&)>
class Link final : public SmoothLikelihood {
 public:
  [[nodiscard]] bool log_concave() const override { return true; }

  [[nodiscard]] Derivatives derivatives(const Observation& y, double f) const override {
    const Derivatives at = LogLink(y.sign() * f);
    return {at.value, y.sign() * at.first, at.second, y.sign() * at.third};
  }

  [[nodiscard]] Tilted tilted(const Observation& y, const Gaussian& base) const override {
    const Tilted at = Integral({y.sign() * base.mean, base.variance});
    return {at.log_normalizer, y.sign() * at.slope, at.curvature};
  }
};

}  // namespace

GPCLAB_PLUGIN(registry) {
  const std::string book = "Rasmussen and Williams (2006), section 3.4";
  registry.add<Link<log_normal_cdf_derivatives, probit_integral>>(
      {.name = "probit",
       .description = "Two classes: p(y | f) = Phi(y f), the normal distribution function.",
       .citation = book});
  registry.add<Link<log_sigmoid_derivatives, sigmoid_integral>>(
      {.name = "logit",
       .description = "Two classes: p(y | f) = 1 / (1 + exp(-y f)).",
       .citation = book});
}

}  // namespace gpclab::likelihoods
