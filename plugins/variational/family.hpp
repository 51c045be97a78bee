// The Gaussians q among which a bound is maximised. Each has the mean m + K a for some weights a,
// and the precision K⁻¹ + W for some blocks W. In a sparse family, K is the part of the kernel
// matrix that the inducing inputs explain, and the rest is added to the marginal variances.
#pragma once

#include <limits>

#include "gpclab/model/inference.hpp"
#include "gpclab/model/newton.hpp"

namespace gpclab::variational {

/// All that follows from W alone, which is where the cubic cost lies.
class Spread {
 public:
  virtual ~Spread() = default;

  /// (I + W K)⁻¹ r, and K times that.
  [[nodiscard]] virtual NewtonStep solve(const Matrix& residual) const = 0;
  /// Of the bound, at its maximum.
  [[nodiscard]] virtual PriorAdjoint adjoint(const Matrix& weights) const = 0;
  [[nodiscard]] virtual std::shared_ptr<const Posterior> posterior(const Matrix& weights) const = 0;

  /// As the family took them, which may be with negative eigenvalues clipped.
  Matrix parameters;
  /// At each training row, n x D².
  Matrix covariance;
  /// KL(q, prior) - ½ aᵀ K a.
  double divergence = 0;
  /// About how far rounding in the covariances can move the bound.
  double rounding = 0;
};

class Family {
 public:
  virtual ~Family() = default;

  /// It refers to this family. Throws NumericalError if the parameters leave q improper.
  [[nodiscard]] virtual std::shared_ptr<const Spread> spread(const Matrix& parameters) const = 0;

  struct Shift {
    /// K a.
    Matrix latent;
    /// ½ aᵀ K a.
    double divergence;
  };
  [[nodiscard]] virtual Shift shift(const Matrix& weights) const = 0;

  /// About how many of Spread::solve take as long as one call of `spread`, if those are few.
  [[nodiscard]] virtual Index solves_in_a_spread() const {
    return std::numeric_limits<Index>::max();
  }

  /// Most families take W itself as their parameters. A restricted one has others, and can only
  /// come near the W that the sites ask for.
  [[nodiscard]] virtual bool restricted() const { return false; }
  [[nodiscard]] virtual Matrix parameters_for(const Matrix& precision) const { return precision; }
  [[nodiscard]] virtual Matrix precision_for(const Matrix& parameters) const { return parameters; }
};

/// Any W: O(D³ n³). `directions` are those of the SiteBound.
std::unique_ptr<Family> dense_family(const Problem& problem, Matrix directions);
/// W_i = w_i I: O(n³).
std::unique_ptr<Family> isotropic_family(const Problem& problem);
/// W_i = diag(π_i) - π_i π_iᵀ / Σ π_i: O(C n³).
std::unique_ptr<Family> softmax_family(const Problem& problem, Matrix directions);

}  // namespace gpclab::variational
