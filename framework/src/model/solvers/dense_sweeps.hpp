// Sequential sweeps on the whole covariance Σ of the latent values.
#pragma once

#include <variant>

#include "model/solvers/sequential_sweeps.hpp"
#include "numerics/tiled.hpp"

namespace gpclab {

/// A full sweep updates all of Σ, in n³ operations. Once `adapt` allows some error, there are two
/// savings. Σ is held in single precision while its rounding is within that error. And while the
/// sites change little, a sweep leaves Σ as it is, and updates only the marginals, in O(n²).
class DenseSweeps final : public SequentialSweeps {
 public:
  /// The lower triangle of K.
  using Gram = std::variant<const MatrixOf<float>*, const Matrix*>;

  /// It refers to the prior mean and to K.
  DenseSweeps(const Vector& mean, Gram gram);

  [[nodiscard]] std::vector<Gaussian> marginals() const override {
    return gaussians(mean_, variance_);
  }
  /// With fewer sites, their own updates take much of a sweep's time.
  [[nodiscard]] bool can_adapt() const override { return mean_.size() >= 256; }
  bool adapt(const SweepProgress& progress, const Context& context) override;

 private:
  /// The sites and the marginals that go with Σ, while sweeps leave it as it is. With the changes
  /// Δτ and Δν since then, the mean has moved by Σ b.
  struct Base {
    Vector precision;
    Vector shift;
    Vector mean;
    Vector variance;
    Vector b = Vector::Zero(mean.size());
    /// To first order the variances have fallen by this, which is (Σ ∘ Σ) Δτ.
    Vector fall = b;
    /// The last correction to the mean.
    Vector last_move = b;

    /// The relative growth of some marginals' precisions.
    [[nodiscard]] Array growth(Index first, Index count) const {
      return fall.segment(first, count).array() /
             variance.segment(first, count).array().max(std::numeric_limits<double>::min());
    }
  };

  void sweep_blocks(const BlockRule& rule, const Context& context) override;
  template <class Scalar>
  void sweep_fully(MatrixOf<Scalar>& covariance, const BlockRule& rule, const Context& context);
  template <class Scalar>
  void sweep_marginals(const MatrixOf<Scalar>& covariance, const BlockRule& rule);

  void refine_mean(const MatrixOf<float>& covariance);

  [[nodiscard]] bool has_started() const {
    return std::visit([](const auto& lower) { return lower.size() > 0; }, covariance_);
  }
  /// Copies K into Σ.
  void start_from_prior();
  /// Brings Σ up to date with the sites. If its precision has changed, it starts from K again.
  void catch_up(const Context& context);

  /// The spectral norm of Σ^½ Δτ Σ^½, for the change from the precisions of Σ to these.
  [[nodiscard]] double relative_change(const Vector& precision) const;
  /// The relative errors that short sweeps have left in some variances, to second order.
  template <class Scalar>
  [[nodiscard]] Array variance_errors(const MatrixOf<Scalar>& covariance,
                                      const std::vector<Index>& sites) const;
  /// These estimate the largest error of a cavity, in standard deviations.
  [[nodiscard]] double truncation_error() const;
  [[nodiscard]] double rounding_error() const;

  const Vector& prior_mean_;
  Gram gram_;
  Vector prior_variance_;
  Vector mean_;
  Vector variance_;
  /// It is empty until the first sweep.
  std::variant<MatrixOf<float>, Matrix> covariance_;
  /// The norm of the weights that the mean has from Σ in single precision.
  double inexact_weights_ = 0;
  bool uses_single_;
  bool keeps_covariance_ = false;
  std::optional<Base> base_;
};

}  // namespace gpclab
