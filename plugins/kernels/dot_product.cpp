// Kernels built on the inner product of the features.
#include <cmath>

#include "gpclab/numerics/linalg.hpp"
#include "kernels.hpp"

namespace gpclab::kernels {
namespace {

Matrix inner_products(const KernelBlock& block) {
  return product(block.rows.features(), Use::plain, block.columns.features(), Use::transposed);
}

/// The mean of x·x, or 1 if every input is zero.
double typical_square(const Inputs& inputs) {
  const double mean = inputs.features().squaredNorm() / static_cast<double>(inputs.size());
  return mean > 0 ? mean : 1;
}

/// A kernel whose only hyperparameter is a factor, and so its own derivative in the log of it.
class Proportional : public Kernel {
 public:
  explicit Proportional(const Options& options) : Kernel(options.hyperparameters()) {}

  void backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                     Gradients gradients) const final {
    gradients[0][0] += evaluate(block).cwiseProduct(adjoint).sum();
  }
};

class Constant final : public Proportional {
 public:
  using Proportional::Proportional;

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    return Matrix::Constant(block.rows.size(), block.columns.size(), block.parameters[0][0]);
  }

  [[nodiscard]] std::optional<std::string> objection(const Dataset& /*train*/) const override {
    return std::nullopt;
  }
};

class Linear final : public Proportional {
 public:
  using Proportional::Proportional;

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    return block.parameters[0][0] * inner_products(block);
  }

  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const override {
    return {TypicalValue::scalar(1 / typical_square(train.inputs))};
  }
};

/// v asin(u), with u = (1 + x·z) / √(p_x p_z) and p_x = l² + 1 + x·x.
class NeuralNetwork final : public Kernel {
 public:
  explicit NeuralNetwork(const Options& options) : Kernel(options.hyperparameters()) {}

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    return block.parameters[kVariance][0] * Sines(block).u.asin();
  }

  void backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                     Gradients gradients) const override {
    const double variance = block.parameters[kVariance][0];
    const Sines sines(block);
    for (Index j = 0; j < adjoint.cols(); ++j) {
      const auto u = sines.u.col(j);
      const auto weights = variance * adjoint.col(j).array();
      // ∂u/∂log l = -u (s_x + s_z). By Cauchy and Schwarz 1 - u² ≥ s_x + s_z - s_x s_z, which
      // keeps the derivative of asin finite when u has rounded to 1.
      const Array shares = sines.row_share + sines.column_share[j];
      const Array cosine = (1 - u * u).max(shares - sines.row_share * sines.column_share[j]).sqrt();
      gradients[kVariance][0] += (weights * u.asin()).sum();
      gradients[kLengthscale][0] -= (weights * u * shares / cosine).sum();
    }
  }

  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const override {
    return {TypicalValue::scalar(1), TypicalValue::scalar(std::sqrt(typical_square(train.inputs)))};
  }

 private:
  enum { kVariance, kLengthscale };

  struct Sines {
    explicit Sines(const KernelBlock& block) {
      const double square = std::pow(block.parameters[kLengthscale][0], 2);
      const Vector p_x = block.rows.features().rowwise().squaredNorm().array() + 1 + square;
      const Vector p_z = block.columns.features().rowwise().squaredNorm().array() + 1 + square;
      u = (inner_products(block).array() + 1) /
          (p_x.cwiseSqrt() * p_z.cwiseSqrt().transpose()).array();
      u = u.min(1).max(-1);
      row_share = square / p_x.array();
      column_share = square / p_z.array();
    }

    Eigen::ArrayXXd u;
    Array row_share;  // s_x = l² / p_x
    Array column_share;
  };
};

}  // namespace

void add_dot_product(Registry& registry) {
  const Option variance = Option::hyperparameter("variance", "v.");
  registry.add<Constant>({.name = "constant",
                          .description = "v: an unknown offset, shared by all inputs.",
                          .options = {variance}});
  registry.add<Linear>({.name = "linear",
                        .description = "v x.z: linear functions through the origin.",
                        .options = {variance}});
  registry.add<NeuralNetwork>(
      {.name = "neural_network",
       .description = "v asin((1 + x.z) / sqrt((l^2 + 1 + x.x) (l^2 + 1 + z.z))): an infinitely "
                      "wide hidden layer.",
       .citation = "Rasmussen and Williams (2006), section 4.2.3",
       .options = {variance, Option::hyperparameter("lengthscale", "l.")}});
}

}  // namespace gpclab::kernels
