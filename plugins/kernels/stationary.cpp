// Stationary kernels (Rasmussen and Williams 2006, section 4.2.1). Each has the form v c(q), where
// q is the squared distance in units of the length scales.
#include "distances.hpp"
#include "gpclab/numerics/special.hpp"
#include "kernels.hpp"

namespace gpclab::kernels {
namespace {

using GridView = Eigen::Ref<const Grid>;

Grid fast_log1p(Grid x) {
  vectorized::log1p(entries(x));
  return x;
}

/// Calls job(begin, count) for strips of columns, whose temporaries stay in the fastest cache.
void for_each_strip(const auto& block, const auto& job) {
  const Index width = std::max<Index>(1024 / std::max<Index>(block.rows(), 1), 1);
  for (Index begin = 0; begin < block.cols(); begin += width) {
    job(begin, std::min(width, block.cols() - begin));
  }
}

class Stationary : public Kernel {
 public:
  explicit Stationary(const Options& options)
      : Kernel(options.hyperparameters()),
        ard_(options["ard"].flag() || hyperparameters()[kLengthscale].is_list) {}

  [[nodiscard]] Matrix evaluate(const KernelBlock& block) const final {
    Matrix values = Distances(block, block.parameters[kLengthscale]).squared();
    for_each_strip(values, [&](Index begin, Index count) {
      auto strip = values.middleCols(begin, count);
      strip = block.parameters[kVariance][0] * correlation(strip, block.parameters);
    });
    return values;
  }

  void backpropagate(const KernelBlock& block, const MatrixView& adjoint,
                     Gradients gradients) const final {
    const Distances distances(block, block.parameters[kLengthscale]);
    gradients[kLengthscale] += distances.backpropagate(
        backpropagate_to_distances(distances.squared(), block.parameters, adjoint, gradients));
  }

  [[nodiscard]] std::optional<Matrix> backpropagate_to_rows(const KernelBlock& block,
                                                            const MatrixView& adjoint,
                                                            Gradients gradients) const final {
    const Distances distances(block, block.parameters[kLengthscale]);
    Matrix weighted =
        backpropagate_to_distances(distances.squared(), block.parameters, adjoint, gradients);
    Matrix slopes = distances.backpropagate_to_rows(weighted);
    gradients[kLengthscale] += distances.backpropagate(std::move(weighted));
    return slopes;
  }

  [[nodiscard]] Matrix neighbour_coordinates(Parameters parameters,
                                             const Inputs& inputs) const final {
    return in_length_scales(inputs, parameters[kLengthscale]);
  }

  /// The length scales start where two typical inputs have q = 2, whatever the features' units.
  [[nodiscard]] std::vector<TypicalValue> typical_values(const Dataset& train) const final {
    const Vector sd = column_moments(train.inputs.features(), train.targets.weights).sd;
    const Vector scale =
        ard_ ? Vector(sd * std::sqrt(sd.size())) : Vector::Constant(1, sd.blueNorm());
    std::vector typical(hyperparameters().size(), TypicalValue::scalar(1));
    typical[kLengthscale] = {
        .value = (scale.array() > 0).select(scale, 1),
        .is_list = ard_,
        .reach = 8,
        .features = ard_ ? train.inputs.feature_names() : std::vector<std::string>()};
    typical[kVariance] = signal_variance(train);
    return typical;
  }

  static Schema schema(std::string name, const std::string& formula, std::string citation,
                       std::vector<Option> own = {}) {
    own.insert(
        own.begin(),
        {Option::hyperparameter("variance", "The variance v of the latent function."),
         Option::hyperparameter("lengthscale",
                                "The length scale l. A list gives one for each feature."),
         Option::flag("ard", "Tune one length scale for each feature.").by_default("false")});
    return {std::move(name), formula + ", with r = |x - z| / l.", std::move(citation),
            std::move(own)};
  }

 protected:
  enum { kVariance, kLengthscale, kShape };

  [[nodiscard]] virtual Grid correlation(const GridView& q, Parameters parameters) const = 0;

  /// Turns `adjoint` from ∂objective/∂log c into ∂objective/∂q, and adds the gradient of any
  /// hyperparameter of the shape.
  virtual void backpropagate_log_correlation(const GridView& q, Parameters parameters,
                                             Grid& adjoint, Gradients gradients) const = 0;

 private:
  /// Returns ∂objective/∂q, and adds the gradient of all but the length scales.
  [[nodiscard]] Matrix backpropagate_to_distances(const GridView& q, Parameters parameters,
                                                  const MatrixView& adjoint,
                                                  Gradients gradients) const {
    Grid weighted(q.rows(), q.cols());
    for_each_strip(weighted, [&](Index begin, Index count) {
      weighted.middleCols(begin, count) =
          correlation(q.middleCols(begin, count), parameters) *
          (parameters[kVariance][0] * adjoint.middleCols(begin, count).array());
    });
    gradients[kVariance][0] += weighted.sum();
    backpropagate_log_correlation(q, parameters, weighted, gradients);
    return weighted;
  }

  bool ard_;
};

class SquaredExponential final : public Stationary {
 public:
  using Stationary::Stationary;

 private:
  [[nodiscard]] Grid correlation(const GridView& q, Parameters /*parameters*/) const override {
    return fast_exp(-0.5 * q);
  }

  void backpropagate_log_correlation(const GridView& /*q*/, Parameters /*parameters*/,
                                     Grid& adjoint, Gradients /*gradients*/) const override {
    adjoint *= -0.5;
  }
};

/// The correlation is c = p(s) exp(-s) with s² = 2 nu q, so ∂log c/∂q = nu (p' - p) / (s p).
class Matern final : public Stationary {
 public:
  explicit Matern(const Options& options) : Stationary(options), nu_(options["nu"].number()) {}

 private:
  [[nodiscard]] Grid polynomial(const Grid& s) const {
    return 1 + s * ((nu_ > 1 ? 1.0 : 0.0) + (nu_ > 2 ? 1.0 / 3 : 0.0) * s);
  }

  [[nodiscard]] Grid correlation(const GridView& q, Parameters /*parameters*/) const override {
    const Grid s = (2 * nu_ * q).sqrt();
    return polynomial(s) * fast_exp(-s);
  }

  void backpropagate_log_correlation(const GridView& q, Parameters /*parameters*/, Grid& adjoint,
                                     Gradients /*gradients*/) const override {
    const Grid s = (2 * nu_ * q).sqrt();
    if (nu_ < 1) {
      // A distance of 0 does not depend on the length scales.
      adjoint = (s > 0).select(-nu_ * adjoint / s, 0);
    } else if (nu_ < 2) {
      adjoint *= -nu_ / polynomial(s);
    } else {
      adjoint *= -nu_ / 3 * (1 + s) / polynomial(s);
    }
  }

  double nu_;
};

/// The correlation c has log c = -alpha log(1 + u), with u = q / (2 alpha).
class RationalQuadratic final : public Stationary {
 public:
  using Stationary::Stationary;

 private:
  [[nodiscard]] Grid correlation(const GridView& q, Parameters parameters) const override {
    const double alpha = parameters[kShape][0];
    return fast_exp(-alpha * fast_log1p(q * (0.5 / alpha)));
  }

  void backpropagate_log_correlation(const GridView& q, Parameters parameters, Grid& adjoint,
                                     Gradients gradients) const override {
    const double alpha = parameters[kShape][0];
    const Grid u = q * (0.5 / alpha);
    gradients[kShape][0] += alpha * (adjoint * (u / (1 + u) - fast_log1p(u))).sum();
    adjoint *= -0.5 / (1 + u);
  }
};

}  // namespace

void add_stationary(Registry& registry) {
  const std::string book = "Rasmussen and Williams (2006), section 4.2.1";
  Schema squared_exponential = Stationary::schema(
      "squared_exponential", "The squared exponential kernel v exp(-r^2 / 2)", book);
  squared_exponential.aliases = {"rbf"};
  registry.add<SquaredExponential>(std::move(squared_exponential));
  registry.add<Matern>(Stationary::schema(
      "matern",
      "The Matern kernel v p(s) exp(-s), where s = sqrt(2 nu) r and p is 1, 1 + s or 1 + s + s^2 / "
      "3",
      book,
      {Option::choice("nu", "The smoothness nu. The latent function has nu - 1/2 derivatives.",
                      {"0.5", "1.5", "2.5"})
           .by_default("2.5")}));
  registry.add<RationalQuadratic>(Stationary::schema(
      "rational_quadratic", "The rational quadratic kernel v (1 + r^2 / (2 alpha))^-alpha", book,
      {Option::hyperparameter("alpha",
                              "The shape alpha. The smaller it is, the wider the range of length "
                              "scales that the kernel mixes.")}));
}

}  // namespace gpclab::kernels
