// The exponential of the Manhattan distance. It is the chance that random cuts along the axes leave
// two inputs in one cell, so it generalises as a forest does (Balog et al. 2016).
#include "kernels.hpp"

namespace gpclab::kernels {
namespace {

class Manhattan final : public Kernel {
 public:
  explicit Manhattan(const Options& options)
      : Kernel(options.hyperparameters()),
        ard_(options["ard"].flag() || hyperparameters()[kLengthscale].is_list) {}

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    const Matrix x = block.rows.features();
    const Vector rates = inverse_scales(block);
    Grid exponent = Grid::Zero(x.rows(), block.columns.size());
    for (Index j = 0; j < exponent.cols(); ++j) {
      const Vector z = block.columns.features().row(j);
      for (Index d = 0; d < x.cols(); ++d) {
        exponent.col(j) -= rates[d] * (x.col(d).array() - z[d]).abs();
      }
    }
    return block.parameters[kVariance][0] * fast_exp(std::move(exponent));
  }

  void backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                     Gradients gradients) const override {
    const Matrix x = block.rows.features();
    const Grid weighted = evaluate(block).cwiseProduct(adjoint);
    Vector sums = Vector::Zero(x.cols());
    for (Index j = 0; j < weighted.cols(); ++j) {
      const Vector z = block.columns.features().row(j);
      for (Index d = 0; d < x.cols(); ++d) {
        sums[d] += (weighted.col(j) * (x.col(d).array() - z[d]).abs()).sum();
      }
    }
    sums.array() *= inverse_scales(block).array();
    gradients[kVariance][0] += weighted.sum();
    gradients[kLengthscale] += ard_ ? sums : Vector::Constant(1, sums.sum());
  }

  [[nodiscard]] Matrix neighbour_coordinates(Parameters parameters,
                                             const Inputs& inputs) const override {
    return in_length_scales(inputs, parameters[kLengthscale]);
  }

  /// At the kink where two features are equal, the slope is taken as 0.
  [[nodiscard]] std::optional<Matrix> backpropagate_to_rows(const KernelBlock& block,
                                                            const MatrixView& adjoint,
                                                            Gradients gradients) const override {
    backpropagate(block, adjoint, gradients);
    const Matrix x = block.rows.features();
    const Grid weighted = evaluate(block).cwiseProduct(adjoint);
    Matrix slopes = Matrix::Zero(x.rows(), x.cols());
    for (Index j = 0; j < weighted.cols(); ++j) {
      for (Index d = 0; d < x.cols(); ++d) {
        const double z = block.columns.features()(j, d);
        slopes.col(d).array() += weighted.col(j) * (z - x.col(d).array()).sign();
      }
    }
    return slopes * inverse_scales(block).asDiagonal();
  }

  /// The length scales start where two typical inputs have an exponent of about -1.
  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const override {
    const Vector sd = column_moments(train.inputs.features(), train.targets.weights).sd;
    const Vector scale =
        ard_ ? Vector(sd * static_cast<double>(sd.size())) : Vector::Constant(1, sd.sum());
    return {signal_variance(train),
            {.value = (scale.array() > 0).select(scale, 1),
             .is_list = ard_,
             .reach = 8,
             .features = ard_ ? train.inputs.feature_names() : std::vector<std::string>()}};
  }

 private:
  enum { kVariance, kLengthscale };

  [[nodiscard]] Vector inverse_scales(const KernelBlock& block) const {
    return block.parameters[kLengthscale].cwiseInverse().replicate(
        ard_ ? 1 : block.rows.dimension(), 1);
  }

  bool ard_;
};

}  // namespace

void add_manhattan(Registry& registry) {
  registry.add<Manhattan>(
      {.name = "manhattan",
       .description =
           "The kernel v exp(-sum_d |x_d - z_d| / l_d). Like a forest of decision trees, "
           "it suits steps along the axes, and effects that nearly add up.",
       .citation = "Balog, Lakshminarayanan, Ghahramani, Roy and Teh (2016)",
       .options = {
           Option::hyperparameter("variance", "The variance v of the latent function."),
           Option::hyperparameter("lengthscale",
                                  "The length scale l. A list gives one for each feature."),
           Option::flag("ard", "Tune one length scale for each feature.").by_default("false")}});
}

}  // namespace gpclab::kernels
