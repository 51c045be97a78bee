// Models on M inducing inputs. With the Gram matrix L Lᵀ there and φ(x) = L⁻¹ k(x), a latent
// function is m(x) + φ(x)ᵀ w, plus a remainder that keeps its prior variance k(x, x) - |φ(x)|². The
// weights w are standard normal under the prior. Nothing here is n x n.
#pragma once

#include "gpclab/base/context.hpp"
#include "gpclab/model/posterior.hpp"
#include "gpclab/model/prior.hpp"

namespace gpclab {

/// An inducing value is the latent value plus noise with this share of its variance. That leaves
/// the model as it is and any bound valid, and keeps both smooth as the inputs become redundant.
inline constexpr double kInducingNoise = 1e-10;

class InducingSet {
 public:
  /// Leaves out any candidate whose prior variance is zero. For `noise`, see kInducingNoise.
  InducingSet(Prior prior, const Inputs& candidates, double noise = kInducingNoise);
  /// Takes inducing values without noise, whose Gram matrix has been factorised.
  InducingSet(Prior prior, Inputs inputs, Matrix lower)
      : prior_(std::move(prior)), inputs_(std::move(inputs)), lower_(std::move(lower)), noise_(0) {}

  [[nodiscard]] const Prior& prior() const { return prior_; }
  [[nodiscard]] const Inputs& inputs() const { return inputs_; }
  /// L, in the lower triangle.
  [[nodiscard]] const Matrix& lower() const { return lower_; }
  [[nodiscard]] double noise() const { return noise_; }
  /// φ for each input, as columns.
  [[nodiscard]] Matrix features(const Inputs& inputs) const;

  /// Turns ∂objective/∂features into the adjoints of the kernel matrices behind them. The objective
  /// must not depend on which root L is taken.
  [[nodiscard]] PriorAdjoint adjoint(const Inputs& train, const Matrix& features,
                                     Matrix feature_adjoint) const;

 private:
  Prior prior_;
  Inputs inputs_;
  Matrix lower_;
  double noise_;
};

/// A Gaussian over M weights for each of D functions.
struct WeightDistribution {
  /// The mean is M x D.
  Matrix mean;
  /// The covariance has order M D, with the weights of the first function first. If it has
  /// order M, the functions are independent, and each has that covariance.
  Symmetric covariance;
};

/// The precision I + Σ W_i ⊗ φ_i φ_iᵀ that D x D site precisions give the weights. Throws
/// NumericalError unless it is positive definite.
Cholesky weight_precision(const MatrixView& features, const Matrix& precision);

/// The D x D covariance of φᵀ w for each column φ of `features`.
Matrix feature_covariance(const Symmetric& covariance, const MatrixView& features);

/// The weights belong to D orthonormal combinations of the C latent functions, which are the
/// columns of `directions`. Any other combination keeps its prior.
class SparsePosterior : public Posterior {
 public:
  SparsePosterior(InducingSet inducing, WeightDistribution weights, Matrix directions);

  [[nodiscard]] LatentMarginals marginals(const Inputs& inputs) const override;
  [[nodiscard]] std::optional<Matrix> joint_covariance(const Inputs& inputs) const override;
  /// It saves "inducing", "mean", "covariance" and "directions", with the type "sparse". It adds
  /// "noise" if the inducing values have more than is usual.
  [[nodiscard]] NamedArrays save() const override;
  static SparsePosterior restore(const NamedArrays& saved, const Prior& prior, const Inputs& train,
                                 Index latents);

 private:
  InducingSet inducing_;
  WeightDistribution weights_;
  Matrix directions_;
};

/// What a selector may ask of the method that it chooses for.
class InducingTrials {
 public:
  virtual ~InducingTrials() = default;

  /// Two lower bounds on what one more inducing input would add to the method's bound.
  enum class Gain {
    closed_form,  ///< from one trial, with its weights independent of the others
    d1,           ///< Chai's: all of its weights' distribution is optimised, and nothing else
  };

  /// The gain of each candidate training row. It is -∞ if the rows added so far make that
  /// redundant.
  [[nodiscard]] virtual Vector gains(std::span<const Index> candidates, Gain kind) const = 0;
  /// Makes a training row an inducing input, and fits again.
  virtual void add(Index row) = 0;
};

struct Selection {
  const Prior& prior;
  const Inputs& train;
  /// How many inputs are wanted; never more than the training rows.
  Index count;
  /// Returns trials that start from no inducing inputs.
  std::function<std::unique_ptr<InducingTrials>()> trials;
};

/// A way to choose inducing inputs.
class Selector : public Component {
 public:
  static constexpr const char* kKind = "selector";

  /// The number of inducing inputs, if the selector does not need to be told.
  [[nodiscard]] virtual std::optional<Index> count() const { return std::nullopt; }
  /// Throws InputError if it cannot serve such inputs.
  virtual void check(const Inputs& /*train*/) const {}
  /// It may return fewer than were wanted, if the rest would be redundant.
  [[nodiscard]] virtual Inputs select(const Selection& selection, const Context& context) const = 0;
};

}  // namespace gpclab
