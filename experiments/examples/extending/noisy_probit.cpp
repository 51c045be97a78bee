// Probit with label noise: the likelihood of the tutorial in docs/plugins.md.
#include <cmath>

#include "gpclab/model/likelihood.hpp"
#include "gpclab/registry/plugin.hpp"

namespace {

using namespace gpclab;

class NoisyProbit final : public ScalarLikelihood {
 public:
  explicit NoisyProbit(const Options& options) : ScalarLikelihood(options.hyperparameters()) {}

  [[nodiscard]] double log_density(const Observation& y, double f) const override {
    const double odds = y.parameters[0][0];
    return std::log((std::exp(log_normal_cdf(y.sign() * f)) + odds / 2) / (1 + odds));
  }

  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& /*train*/) const override {
    return {TypicalValue::scalar(0.05)};
  }

  [[nodiscard]] Tilted tilted(const Observation& y, const Gaussian& base) const override {
    const double odds = y.parameters[0][0];
    const double scale = y.sign() / std::sqrt(1 + base.variance);
    const Derivatives probit = log_normal_cdf_derivatives(scale * base.mean);
    const double clean = std::exp(probit.value);
    const double trust = clean / (clean + odds / 2);  // the chance that the label is no coin toss
    return {std::log((clean + odds / 2) / (1 + odds)), trust * scale * probit.first,
            trust * scale * scale * (probit.second + (1 - trust) * probit.first * probit.first)};
  }
};

}  // namespace

GPCLAB_PLUGIN(registry) {
  registry.add<NoisyProbit>(
      {.name = "noisy_probit",
       .description = "Probit, but some labels are coin tosses.",
       .options = {Option::hyperparameter("odds", "That a label is a coin toss.")}});
}
