// Kernels on basis functions of the features (Bishop 2006, equations 6.10 and 6.19).
#include <fmt/format.h>

#include <algorithm>

#include "gpclab/numerics/linalg.hpp"
#include "kernels.hpp"
#include "wrapper.hpp"

namespace gpclab::kernels {
namespace {

/// Expands each feature separately into `count` functions: its powers from 1 up, Gaussians or
/// sigmoids. The centres are evenly spaced over the training range, and the width is in units of
/// that spacing.
class Basis {
 public:
  explicit Basis(const Options& options)
      : shape_(options["basis"].text()), count_(options["count"].integer()) {}

  static std::vector<Option> options() {
    return {Option::choice("basis",
                           "The basis functions of each feature: the powers x, x^2, ..., or "
                           "Gaussians or sigmoids spaced evenly over its training range.",
                           {"polynomial", "gaussian", "sigmoid"})
                .by_default("gaussian"),
            Option::integer("count", "The number of basis functions for each feature.")
                .at_least(1)
                .at_most(1000)
                .by_default("9")};
  }

  [[nodiscard]] bool has_width() const { return shape_ != "polynomial"; }

  [[nodiscard]] Basis spanning(const Inputs& train) const {
    Basis copy = *this;
    const Array low = train.features().colwise().minCoeff();
    const Array range = train.features().colwise().maxCoeff().transpose().array() - low;
    copy.middle_ = low + range / 2;
    copy.spacing_ =
        (range > 0).select(range, 1) / static_cast<double>(std::max<Index>(count_ - 1, 1));
    return copy;
  }

  /// Returns the functions' values or, with `slopes`, their derivatives in the log width.
  [[nodiscard]] Matrix operator()(const Inputs& inputs, double width, bool slopes = false) const {
    if (middle_.size() == 0 && inputs.dimension() > 0) {
      // Until the basis has seen the training inputs, only the shape of the result matters.
      return spanning(inputs)(inputs, width, slopes);
    }
    Grid u(inputs.size(), inputs.dimension() * count_);
    for (Index j = 0; j < u.cols(); ++j) {
      const Index d = j / count_;
      const auto k = static_cast<double>(j % count_);
      const Array x = inputs.features().col(d);
      u.col(j) =
          has_width()
              ? Array(((x - middle_[d]) / spacing_[d] + static_cast<double>(count_ - 1) / 2 - k) /
                      width)
              : Array(x.pow(k + 1));
    }
    if (!has_width()) {
      return u;
    }
    if (shape_ == "gaussian") {
      const Grid gaussian = fast_exp(-0.5 * u * u);
      return slopes ? gaussian * u * u : gaussian;
    }
    const Grid step = 1 / (1 + fast_exp(-u));
    return slopes ? -u * step * (1 - step) : step;
  }

 private:
  std::string shape_;
  Index count_;
  Array middle_;
  Array spacing_;
};

class FeatureMap final : public Mapped<FeatureMap> {
 public:
  explicit FeatureMap(const Options& options)
      : Mapped(options), basis_(options), width_(options["width"].number()) {
    if (options.has("matrix")) {
      matrix_ = read_rows(options["matrix"]);
    }
  }

  [[nodiscard]] std::optional<std::string> why_unsupported(const Dataset& train) const override {
    if (matrix_.size() > 0 && matrix_.cols() != train.inputs.dimension()) {
      return fmt::format("its matrix has {} columns, for {} features", matrix_.cols(),
                         train.inputs.dimension());
    }
    return Mapped::why_unsupported(train);
  }

  [[nodiscard]] ColumnNeeds column_needs(const Inputs& inputs) const override {
    // NOLINTNEXTLINE(bugprone-parent-virtual-call): the inner kernel sees none of these columns
    return Kernel::column_needs(inputs);
  }

 private:
  void learn(const Inputs& train) override { basis_ = basis_.spanning(train); }

  [[nodiscard]] Inputs inner_inputs(const Inputs& inputs) const override {
    const bool linear = matrix_.size() > 0 && matrix_.cols() == inputs.dimension();
    return Inputs(with_ids_of(
        inputs, linear ? Matrix(inputs.features() * matrix_.transpose()) : basis_(inputs, width_)));
  }

  Basis basis_;
  double width_;
  Matrix matrix_;
};

class BasisFunctions final : public WithoutDistance {
 public:
  explicit BasisFunctions(const Options& options)
      : WithoutDistance(own_hyperparameters(options)), basis_(options) {}

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const override {
    return block.parameters[0][0] * product(basis_(block.rows, width(block)), Use::plain,
                                            basis_(block.columns, width(block)), Use::transposed);
  }

  void backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                     Gradients gradients) const override {
    const auto form = [&](bool left_slopes, bool right_slopes) {
      return block.parameters[0][0] *
             product(adjoint, Use::plain, basis_(block.columns, width(block), right_slopes),
                     Use::plain)
                 .cwiseProduct(basis_(block.rows, width(block), left_slopes))
                 .sum();
    };
    gradients[0][0] += form(false, false);
    if (basis_.has_width()) {
      gradients[1][0] += form(true, false) + form(false, true);
    }
  }

  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const override {
    std::vector typical(hyperparameters().size(), TypicalValue::scalar(1));
    typical[0] = signal_variance(
        train,
        weighted_mean(basis_(train.inputs, 1).rowwise().squaredNorm(), train.targets.weights));
    return typical;
  }

  [[nodiscard]] std::shared_ptr<const Kernel> adapted(const Inputs& train,
                                                      const Context& /*context*/) const override {
    const auto copy = std::make_shared<BasisFunctions>(*this);
    copy->basis_ = basis_.spanning(train);
    return copy;
  }

 private:
  static std::vector<Hyperparameter> own_hyperparameters(const Options& options) {
    std::vector<Hyperparameter> all = options.hyperparameters();
    if (!Basis(options).has_width() && options.has("width")) {
      throw InputError(options["width"].location(), "a polynomial basis has no width");
    }
    all.resize(Basis(options).has_width() ? 2 : 1);
    return all;
  }

  static double width(const KernelBlock& block) { return block.parameters.back()[0]; }

  Basis basis_;
};

}  // namespace

void add_mapped(Registry& registry) {
  const char* const width = "The width of each Gaussian or sigmoid, in units of their spacing.";
  std::vector<Option> options = Basis::options();
  options.insert(options.end(), {Option::number("width", width).above(0).by_default("1"),
                                 Option::any("matrix",
                                             "A matrix M, as a list of rows. If it is given, "
                                             "phi(x) = M x replaces the basis functions.")});
  registry.add<FeatureMap>(FeatureMap::schema("feature_map",
                                              "The kernel k(phi(x), phi(z)), where phi maps the "
                                              "features to basis functions or through a matrix.",
                                              "equation 6.19", options));
  options = Basis::options();
  options.insert(options.end(),
                 {Option::hyperparameter("variance", "The factor v that scales the kernel."),
                  Option::hyperparameter("width", width)});
  registry.add<BasisFunctions>(
      {"basis_functions",
       "The kernel v phi(x).phi(z), where phi holds basis functions of each feature.",
       "Bishop (2006), equation 6.10", options});
}

}  // namespace gpclab::kernels
