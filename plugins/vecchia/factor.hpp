// An incomplete Cholesky factor of the posterior precision K⁻¹ + T, on the pattern.
//
// The latent values are integrated out from the finest to the coarsest. That leaves a precision R
// on the earlier ones, over and above their prior's, which starts as T. Say that row i then has the
// diagonal entry r and the others ρ. With f_i = b·f + ε and s = 1 + r d,
//
//   h = ρ + r b,    c = (b - d ρ) / s,    R += b ρᵀ + h cᵀ,
//
// and given the earlier values, f_i has the mean c·f and the variance e = d / s. Entries of R
// outside the pattern are dropped. They vanish with T, so the factor is then exact.
//
// With the rows (1, -c) in C and the variances e in E, the posterior covariance is about C⁻¹ E C⁻ᵀ.
#pragma once

#include "sparse_prior.hpp"

namespace gpclab::vecchia {

class Factor {
 public:
  /// It refers to the prior. Throws NumericalError if a pivot is not positive.
  Factor(const SparsePrior& prior, Vector precision);

  [[nodiscard]] const SparsePrior& prior() const { return prior_; }
  [[nodiscard]] const Vector& precision() const { return precision_; }
  /// Each r.
  [[nodiscard]] const Vector& gathered_precision() const { return diagonal_; }
  /// Each e.
  [[nodiscard]] const Vector& variances() const { return variances_; }
  /// Σ log s, which approximates log |I + K T|.
  [[nodiscard]] double log_determinant() const;

  /// Writes c, and h / s, for the entries of row i's list.
  void coefficients(Index i, double* c) const;
  void slopes(Index i, double* g) const;
  [[nodiscard]] double s(Index i) const { return 1 + diagonal_[i] * prior_.d(i); }

  /// Sets x = C⁻¹ E y, and z = D⁻¹ B x.
  void to_latent(const Vector& y, Vector& x, Vector& z) const;
  /// Returns C⁻ᵀ (v + Bᵀ z).
  [[nodiscard]] Vector from_weights(Vector v, const Vector& z) const;

  /// Returns the larger entries of E^½ C⁻ᵀ v for each of some sparse vectors v, from the last to
  /// the first. Their inner products are the covariances of the v·f.
  using SparseVector = std::vector<std::pair<Position, double>>;
  [[nodiscard]] std::vector<SparseVector> whiten(const Lists& lists, const Matrix& values) const;

 private:
  [[nodiscard]] const double* rho(Index i) const { return lower_.data() + lists_.starts[i]; }

  const SparsePrior& prior_;
  const Pattern& pattern_;
  const Lists& lists_;
  Vector precision_;
  Vector diagonal_;
  Vector variances_;
  /// It has each ρ, laid out like the lists.
  Matrix lower_;
};

}  // namespace gpclab::vecchia
