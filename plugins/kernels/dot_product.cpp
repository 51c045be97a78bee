// Kernels built on the inner product of the features (Bishop 2006, section 6.2; Rasmussen and
// Williams 2006, sections 4.2.2 and 4.2.3).
#include <fmt/format.h>

#include <cmath>

#include "gpclab/numerics/blocks.hpp"
#include "gpclab/numerics/linalg.hpp"
#include "kernels.hpp"

namespace gpclab::kernels {
namespace {

Matrix inner_products(const KernelBlock& block) {
  return product(block.rows.features(), Use::plain, block.columns.features(), Use::transposed);
}

/// Returns the mean of x·x, or 1 if every input is zero.
double typical_square(const Dataset& train) {
  const MatrixView x = train.inputs.features();
  const double mean = train.targets.has(TargetColumn::weights)
                          ? weighted_mean(x.rowwise().squaredNorm(), train.targets.weights)
                          : x.squaredNorm() / static_cast<double>(x.rows());
  return mean > 0 ? mean : 1;
}

class Constant final : public Proportional {
 public:
  using Proportional::Proportional;

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    return Matrix::Constant(block.rows.size(), block.columns.size(), block.parameters[0][0]);
  }

  [[nodiscard]] std::optional<Matrix> backpropagate_to_rows(const KernelBlock& block,
                                                            const MatrixView& adjoint,
                                                            Gradients gradients) const override {
    gradients[0][0] += block.parameters[0][0] * adjoint.sum();
    return Matrix::Zero(block.rows.size(), block.rows.dimension());
  }

  [[nodiscard]] std::optional<std::string> why_unsupported(
      const Dataset& /*train*/) const override {
    return std::nullopt;
  }
  [[nodiscard]] ColumnNeeds column_needs(const Inputs& /*inputs*/) const override { return {}; }
};

class Linear final : public Proportional {
 public:
  using Proportional::Proportional;

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    return block.parameters[0][0] * inner_products(block);
  }

  [[nodiscard]] std::optional<Matrix> backpropagate_to_rows(const KernelBlock& block,
                                                            const MatrixView& adjoint,
                                                            Gradients gradients) const override {
    Matrix slopes =
        block.parameters[0][0] * product(adjoint, Use::plain, block.columns.features(), Use::plain);
    gradients[0][0] += slopes.cwiseProduct(block.rows.features()).sum();
    return slopes;
  }

  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const override {
    return {signal_variance(train, typical_square(train))};
  }
};

class Polynomial final : public WithoutDistance {
 public:
  explicit Polynomial(const Options& options)
      : WithoutDistance(own_hyperparameters(options)), degree_(options["degree"].number()) {}

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    return block.parameters[0][0] * power(inner_products(block).array() + offset(block), degree_);
  }

  void backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                     Gradients gradients) const override {
    const Grid base = inner_products(block).array() + offset(block);
    const Grid weighted = block.parameters[0][0] * power(base, degree_ - 1) * adjoint.array();
    gradients[0][0] += (weighted * base).sum();
    gradients.back()[0] += degree_ * offset(block) * weighted.sum();
  }

  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const override {
    const double square = typical_square(train);
    std::vector typical(hyperparameters().size(), TypicalValue::scalar(square));
    typical[0] =
        signal_variance(train, std::pow(static_cast<double>(typical.size()) * square, degree_));
    return typical;
  }

 private:
  static std::vector<Hyperparameter> own_hyperparameters(const Options& options) {
    if (options["homogeneous"].flag() && options.has("offset")) {
      throw InputError(options["offset"].location(), "a homogeneous polynomial has no offset");
    }
    std::vector<Hyperparameter> all = options.hyperparameters();
    all.resize(options["homogeneous"].flag() ? 1 : 2);
    return all;
  }

  static double offset(const KernelBlock& block) {
    return block.parameters.size() > 1 ? block.parameters[1][0] : 0;
  }

  static Grid power(const Grid& base, double exponent) {
    Grid result = Grid::Ones(base.rows(), base.cols());
    for (int k = 0; k < exponent; ++k) {
      result *= base;
    }
    return result;
  }

  double degree_;
};

/// The kernel is Σ_de √(v_d v_e) x_d A_de z_e.
class Bilinear final : public WithoutDistance {
 public:
  explicit Bilinear(const Options& options)
      : WithoutDistance(options.hyperparameters()),
        ard_(options["ard"].flag() || hyperparameters()[0].is_list) {
    if (options.has("matrix")) {
      matrix_ = read_rows(options["matrix"]);
      const Matrix root = matrix_.rows() == matrix_.cols() ? semidefinite_root(matrix_) : Matrix();
      if (root.size() == 0 || !matrix_.isApprox(root * root.transpose(), 1e-10)) {
        options["matrix"].reject("a symmetric, positive semidefinite matrix");
      }
    }
  }

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    return product(through_matrix(scaled(block, block.rows)), Use::plain,
                   scaled(block, block.columns), Use::transposed);
  }

  void backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                     Gradients gradients) const override {
    const Matrix x = scaled(block, block.rows);
    const Matrix z = scaled(block, block.columns);
    const Matrix adjoint_z = product(adjoint, Use::plain, z, Use::plain);
    const Vector each =
        (x.cwiseProduct(through_matrix(adjoint_z)) + through_matrix(x).cwiseProduct(adjoint_z))
            .colwise()
            .sum() /
        2;
    gradients[0] += ard_ ? each : Vector::Constant(1, each.sum());
  }

  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const override {
    const Matrix x = train.inputs.features();
    const double v =
        signal_variance(train, weighted_mean(x.cwiseProduct(through_matrix(x)).rowwise().sum(),
                                             train.targets.weights))
            .value[0];
    return {{Vector::Constant(ard_ ? x.cols() : 1, v), ard_}};
  }

  [[nodiscard]] std::optional<std::string> why_unsupported(const Dataset& train) const override {
    if (matrix_.size() > 0 && matrix_.rows() != train.inputs.dimension()) {
      return fmt::format("its matrix has {} rows, for {} features", matrix_.rows(),
                         train.inputs.dimension());
    }
    return Kernel::why_unsupported(train);
  }

 private:
  [[nodiscard]] Matrix scaled(const KernelBlock& block, const Inputs& inputs) const {
    return inputs.features() *
           Vector(block.parameters[0].cwiseSqrt().replicate(ard_ ? 1 : inputs.dimension(), 1))
               .asDiagonal();
  }
  [[nodiscard]] Matrix through_matrix(const Matrix& x) const {
    return matrix_.size() > 0 ? Matrix(x * matrix_) : x;
  }

  bool ard_;
  Matrix matrix_;
};

class Sigmoidal final : public Kernel {
 public:
  explicit Sigmoidal(const Options& options) : Kernel(options.hyperparameters()) {}

  [[nodiscard]] bool semidefinite() const override { return false; }

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    return (block.parameters[0][0] * inner_products(block).array() + block.parameters[1][0]).tanh();
  }

  void backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                     Gradients gradients) const override {
    const Grid weighted = (1 - evaluate(block).array().square()) * adjoint.array();
    gradients[0][0] += block.parameters[0][0] * (weighted * inner_products(block).array()).sum();
    gradients[1][0] += weighted.sum();
  }

  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const override {
    return {TypicalValue::scalar(1 / typical_square(train)), TypicalValue::scalar(0)};
  }
};

/// The kernel is v asin(u), with u = (1 + x·z) / √(p_x p_z) and p_x = l² + 1 + x·x.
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
      // ∂u/∂log l = -u (s_x + s_z). By the Cauchy-Schwarz inequality, 1 - u² ≥ s_x + s_z - s_x s_z.
      // That keeps the derivative of asin finite when u has rounded to 1.
      const Array shares = sines.row_share + sines.column_share[j];
      const Array cosine = (1 - u * u).max(shares - sines.row_share * sines.column_share[j]).sqrt();
      gradients[kVariance][0] += (weights * u.asin()).sum();
      gradients[kLengthscale][0] -= (weights * u * shares / cosine).sum();
    }
  }

  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const override {
    return {signal_variance(train), TypicalValue::scalar(std::sqrt(typical_square(train)))};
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
  const Option variance =
      Option::hyperparameter("variance", "The factor v that scales the kernel.");
  registry.add<Constant>(
      {.name = "constant",
       .description = "The constant kernel v. It models an unknown offset that all inputs share.",
       .options = {variance}});
  registry.add<Linear>(
      {.name = "linear",
       .description = "The linear kernel v x.z. It models linear functions through the origin.",
       .options = {variance}});
  registry.add<Polynomial>(
      {"polynomial",
       "The polynomial kernel v (x.z + c)^degree.",
       "Bishop (2006), section 6.2",
       {variance,
        Option::hyperparameter("offset", "The offset c that is added to the inner product."),
        Option::flag("homogeneous", "Fix the offset c at 0.").by_default("false"),
        Option::integer("degree", "The degree of the polynomial.")
            .at_least(1)
            .at_most(100)
            .by_default("2")}});
  registry.add<Bilinear>(
      {"bilinear",
       "The bilinear kernel v x' A z. With a list of variances, each feature is scaled by the "
       "square root of its own.",
       "Bishop (2006), equation 6.20",
       {variance,
        Option::any("matrix",
                    "The positive semidefinite matrix A, as a list of rows. By default it is the "
                    "identity."),
        Option::flag("ard", "Tune one variance for each feature.").by_default("false")}});
  registry.add<Sigmoidal>(
      {"sigmoidal",
       "The kernel tanh(a x.z + b). It is not positive semidefinite, so it cannot be a covariance, "
       "but an svm can use it.",
       "Bishop (2006), equation 6.37",
       {Option::hyperparameter("gain", "The gain a that multiplies the inner product."),
        Option::hyperparameter("offset", "The offset b that is added inside the tanh.",
                               Domain::real)}});
  registry.add<NeuralNetwork>(
      {.name = "neural_network",
       .description = "The kernel of a neural network with an infinitely wide hidden layer, v "
                      "asin((1 + x.z) / sqrt((l^2 + 1 + x.x) (l^2 + 1 + z.z))).",
       .citation = "Rasmussen and Williams (2006), section 4.2.3",
       .options = {variance, Option::hyperparameter("lengthscale", "The length scale l.")}});
}

}  // namespace gpclab::kernels
