#pragma once

#include "gpclab/model/inference.hpp"

namespace gpclab::variational {

/// The Gaussian marginal at each training row, of the D combinations of latent functions that
/// matter.
struct Marginals {
  /// n x D.
  Matrix mean{};
  /// n x D².
  Matrix covariance{};
};

/// One row's h(m, V) ≤ E[log p(y | f)], with its derivatives.
struct Term {
  double value = 0;
  /// ∂h/∂m.
  Vector slope{};
  /// W = -2 ∂h/∂V: the site precision that h asks for.
  Matrix precision{};
  /// H = -∂²h/∂m², or a semidefinite stand-in.
  Matrix curvature{};
};

/// The same for all rows, with the matrices as blocks.
struct Terms {
  Vector value{};
  Matrix slope{};
  Matrix precision{};
  Matrix curvature{};
  /// A row of the bound's own variational parameters for each term; it may have no columns.
  Matrix local{};

  void set(Index row, const Term& term);
};

/// What tells one variational method from another.
class SiteBound {
 public:
  SiteBound(const Problem& problem, Matrix directions);
  virtual ~SiteBound() = default;

  /// C x D, with orthonormal columns. The likelihood depends on no other combination of the
  /// latents.
  [[nodiscard]] const Matrix& directions() const { return directions_; }
  /// n x D.
  [[nodiscard]] Matrix prior_mean() const { return mean_ * directions_.colwise().sum(); }

  /// In parallel. `nearby` is null, or the terms at similar marginals.
  [[nodiscard]] Terms evaluate(const Marginals& q, const Terms* nearby = nullptr) const;

  /// Of Σ h in the likelihood's hyperparameters.
  [[nodiscard]] virtual std::vector<Vector> likelihood_gradient(const Marginals& /*q*/,
                                                                const Terms& /*terms*/) const {
    return {};
  }

  /// The bound with its own variational parameters held at their values in `terms`, or null if
  /// there are none worth holding.
  [[nodiscard]] virtual std::unique_ptr<SiteBound> held(const Marginals& /*q*/,
                                                        const Terms& /*terms*/) const {
    return nullptr;
  }

 protected:
  /// Fills a run of rows. Their local parameters arrive as they were nearby, or else as NaN.
  virtual void fill(const Marginals& q, Index begin, Index count, Terms& terms) const = 0;
  [[nodiscard]] virtual Index local_count() const { return 0; }

  const Problem& problem_;
  Vector mean_;

 private:
  Matrix directions_;
};

/// E[log p(y | f)] itself, for a scalar likelihood.
std::unique_ptr<SiteBound> expected_log_density(const Problem& problem);
/// Jaakkola and Jordan's quadratic bound on log σ.
std::unique_ptr<SiteBound> quadratic_bound(const Problem& problem);
/// Girolami and Rogers' bound for multinomial probit.
std::unique_ptr<SiteBound> mean_field_bound(const Problem& problem);

}  // namespace gpclab::variational
