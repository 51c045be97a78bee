// The latent values, rewritten as scalar variables that each have a site and a likelihood factor.
#pragma once

#include "gpclab/model/inference.hpp"
#include "gpclab/model/particles.hpp"

namespace gpclab::orthant {

/// What a Gaussian approximation says about the training rows.
struct Guide {
  Sites sites;
  /// The covariance of each row's cavity, n x C². It sets only how much a site is weakened.
  Matrix cavities;
  /// Whether the approximation met signs of a posterior with several modes.
  bool has_modes = false;
};

/// A scalar likelihood has one variable for each row: its latent value.
///
/// Softmax depends on the margins z of a row's class over each of the D = C - 1 others, and
///
///   1 / (1 + Σ exp(-z_k)) = Π_k σ(z_k + log(1 + Σ_(j<k) exp(-z_j))).
///
/// So each margin has a logistic factor, with an offset from the earlier ones. The variables are
/// v = B⁻¹ z, where the unit lower triangular B makes the row's site a product of scalar ones.
///
/// The variables are m + C w, for a standard normal w. They are listed row by row, in sampling
/// order, and C is lower trapezoidal. Site i is exp(a_i x - τ_i x² / 2), where x is measured from
/// the mean μ.
class LatentVariables {
 public:
  LatentVariables(const Problem& given, const Guide& guide);

  [[nodiscard]] Index size() const { return root.rows(); }
  [[nodiscard]] Index rank() const { return root.cols(); }
  [[nodiscard]] Index per_row() const { return directions_.cols(); }
  [[nodiscard]] Index row_of(Index variable) const { return rows[variable / per_row()]; }
  [[nodiscard]] bool are_margins() const { return directions_.rows() > 1; }

  /// The logarithm of a variable's factor, and a point where that changes fastest.
  [[nodiscard]] double log_factor(Index variable, double argument) const;
  [[nodiscard]] double feature(Index variable) const;
  /// The variable's factor has this argument when all variables are at their means.
  [[nodiscard]] double usual_argument(Index variable) const;

  /// B for the i-th row in sampling order.
  [[nodiscard]] const Matrix& to_margins(Index i) const { return to_margins_[i]; }
  /// The D x C matrix that turns a row's variables into latent values, up to a common shift.
  [[nodiscard]] Matrix to_latents(Index i) const;

  // The D contrasts of the latent functions are independent processes with the prior's kernel K = Φ
  // Φᵀ. These two stack a block for each contrast, one above another.

  /// Turns rows of derivatives in the variables into derivatives in the contrasts.
  [[nodiscard]] Matrix adjoints_by_contrast(Matrix adjoints) const;
  /// Turns rows of w into the contrasts' own whitened values.
  [[nodiscard]] Matrix whitened_by_contrast(Matrix whitened) const;
  /// Φ, with its rows in sampling order. The first rows are its pivots.
  [[nodiscard]] const Matrix& kernel_root() const { return are_margins() ? kernel_root_ : root; }

  [[nodiscard]] Particles with_basis(Particles draws) const;

  const Problem& problem;
  /// The training rows, in sampling order.
  std::vector<Index> rows;
  Matrix root;
  Vector mean;
  /// C⁻¹ (μ - m).
  Vector whitened_mean;
  Vector site_slope;
  Vector site_precision;
  /// Each variable's approximate variance under the posterior.
  Vector variance;

 private:
  void take_margins(const Guide& guide);
  void weaken_sites();

  const ScalarLikelihood* scalar_;
  Matrix directions_;
  // These are empty for a scalar likelihood.
  Matrix kernel_root_;
  std::vector<Matrix> to_margins_;
  std::vector<Matrix> from_contrasts_;
  std::vector<Matrix> rotations_;
};

}  // namespace gpclab::orthant
