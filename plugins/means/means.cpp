#include "gpclab/model/kernel.hpp"
#include "gpclab/registry/plugin.hpp"

namespace gpclab::means {
namespace {

class Zero final : public Mean {
 public:
  [[nodiscard]] Vector evaluate(Parameters /*parameters*/, const Inputs& inputs) const override {
    return Vector::Zero(inputs.size());
  }
};

class Constant final : public Mean {
 public:
  explicit Constant(const Options& options) : Mean(options.hyperparameters()) {}

  [[nodiscard]] Vector evaluate(Parameters parameters, const Inputs& inputs) const override {
    return Vector::Constant(inputs.size(), parameters[0][0]);
  }

  void backpropagate(Parameters /*parameters*/, const Inputs& /*inputs*/, const VectorView& adjoint,
                     Gradients gradients) const override {
    gradients[0][0] += adjoint.sum();
  }

  /// The mean is on the latent scale, which grows with the kernel's standard deviation.
  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& /*train*/) const override {
    return {{.value = Vector::Zero(1), .reach = 1000}};
  }
};

}  // namespace

GPCLAB_PLUGIN(registry) {
  registry.add<Zero>({.name = "zero", .description = "m(x) = 0."});
  registry.add<Constant>({.name = "constant",
                          .description = "m(x) = c.",
                          .options = {Option::hyperparameter("value", "c.", Domain::real)}});
}

}  // namespace gpclab::means
