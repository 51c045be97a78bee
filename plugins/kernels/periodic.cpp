// The periodic kernel (Rasmussen and Williams 2006, equation 4.31).
#include <numbers>

#include "kernels.hpp"

namespace gpclab::kernels {
namespace {

/// The kernel is v exp(-2 Σ_d sin² t_d / l²), with t_d = π (x_d - z_d) / p. Summing inside the
/// exponential keeps it semidefinite in any number of dimensions.
class Periodic final : public Kernel {
 public:
  explicit Periodic(const Options& options) : Kernel(options.hyperparameters()) {}

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    return block.parameters[kVariance][0] *
           fast_exp(-exponent(block, [](const Grid& t) { return t.sin().square(); }));
  }

  void backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                     Gradients gradients) const override {
    const Grid q = exponent(block, [](const Grid& t) { return t.sin().square(); });
    const Grid weighted = block.parameters[kVariance][0] * fast_exp(-q) * adjoint.array();
    gradients[kVariance][0] += weighted.sum();
    gradients[kLengthscale][0] += 2 * (weighted * q).sum();
    gradients[kPeriod][0] +=
        (weighted * exponent(block, [](const Grid& t) { return t * (2 * t).sin(); })).sum();
  }

  /// Each feature goes round a circle once in a period.
  [[nodiscard]] Matrix neighbour_coordinates(Parameters parameters,
                                             const Inputs& inputs) const override {
    const Grid angles = 2 * std::numbers::pi / parameters[kPeriod][0] * inputs.features();
    Grid circles(angles.rows(), 2 * angles.cols());
    circles << angles.cos(), angles.sin();
    return circles / parameters[kLengthscale][0];
  }

  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const override {
    const double sd = column_moments(train.inputs.features(), train.targets.weights).sd.maxCoeff();
    return {signal_variance(train), TypicalValue::scalar(1), TypicalValue::scalar(sd > 0 ? sd : 1)};
  }

 private:
  enum { kVariance, kLengthscale, kPeriod };

  /// Returns 2 Σ_d term(t_d) / l².
  static Grid exponent(const KernelBlock& block, const auto& term) {
    Grid sum = Grid::Zero(block.rows.size(), block.columns.size());
    for (Index d = 0; d < block.rows.dimension(); ++d) {
      const Grid gaps = block.rows.features().col(d).replicate(1, sum.cols()).rowwise() -
                        block.columns.features().col(d).transpose();
      sum += term(Grid(std::numbers::pi / block.parameters[kPeriod][0] * gaps));
    }
    return 2 / std::pow(block.parameters[kLengthscale][0], 2) * sum;
  }
};

}  // namespace

void add_periodic(Registry& registry) {
  registry.add<Periodic>(
      {.name = "periodic",
       .description = "The periodic kernel v exp(-2 sum_d sin^2(pi (x_d - z_d) / p) / l^2).",
       .citation = "Rasmussen and Williams (2006), equation 4.31",
       .options = {
           Option::hyperparameter("variance", "The variance v of the latent function."),
           Option::hyperparameter("lengthscale", "The length scale l."),
           Option::hyperparameter("period",
                                  "The period p. Tuning finds it only from a close start, so give "
                                  "it, and set standardize: false to keep the features' units.")}});
}

}  // namespace gpclab::kernels
