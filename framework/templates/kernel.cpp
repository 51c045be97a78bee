// A kernel from a function of two inputs. Its gradient comes by differences; for speed, derive from
// Kernel, and override `evaluate` and `backpropagate`.
#include "gpclab/model/kernel.hpp"

#include <cmath>

#include "gpclab/registry/plugin.hpp"

namespace {

using namespace gpclab;

class PoweredExponential final : public PairwiseKernel {
 public:
  explicit PoweredExponential(const Options& options)
      : PairwiseKernel(options.hyperparameters()), power_(options["power"].number()) {}

  /// The hyperparameters come in the schema's order, each as a vector.
  [[nodiscard]] double covariance(const Point& x, const Point& z,
                                  Parameters parameters) const override {
    const double variance = parameters[0][0];
    const double lengthscale = parameters[1][0];
    const double distance = (x.features() - z.features()).norm();
    return variance * std::exp(-std::pow(distance / lengthscale, power_));
  }

  /// Where tuning starts.
  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const override {
    const double spread = column_moments(train.inputs.features()).sd.norm();
    return {signal_variance(train), TypicalValue::scalar(spread > 0 ? spread : 1)};
  }

 private:
  double power_;
};

}  // namespace

GPCLAB_PLUGIN(registry) {
  registry.add<PoweredExponential>(
      {.name = "my_component",
       .description = "v exp(-(|x - z| / l)^p).",
       .options = {Option::hyperparameter("variance", "v."),
                   Option::hyperparameter("lengthscale", "l."),
                   Option::number("power", "p.").above(0).at_most(2).by_default("1.5")}});
}
