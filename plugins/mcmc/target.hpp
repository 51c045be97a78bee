#pragma once

#include "gpclab/model/inference.hpp"
#include "gpclab/model/particles.hpp"

namespace gpclab::mcmc {

/// The posterior, in coordinates x in which a Gaussian approximation q of it is standard normal:
///   p(f) p(y | f) = exp(log_scale) N(x; 0, I) exp(excess(d)),   f = μ + d,   d = A x.
/// The better q is, the flatter the excess. Without sites q is the prior, and the excess the log
/// likelihood. x has one entry for each latent function and each direction in which K is not zero.
class Target {
 public:
  Target(const Problem& problem, const std::optional<Sites>& sites);

  [[nodiscard]] Index dimension() const { return map_.cols() * copies_; }
  [[nodiscard]] double log_scale() const { return log_scale_; }

  // Each column is one chain's.

  /// d for each x.
  [[nodiscard]] Matrix deviations(const Matrix& x) const;
  [[nodiscard]] double excess(const VectorView& d) const;
  /// The gradient of the excess in x, for each d.
  [[nodiscard]] Matrix forces(const Matrix& d) const;
  /// Equally weighted.
  [[nodiscard]] Particles particles(Matrix x, Index groups) const;

 private:
  void apply_sites(const Matrix& root);

  const Problem& problem_;
  std::optional<Sites> sites_;
  Index copies_;  // A is this many copies of map_ on a diagonal; with sites, one
  Particles basis_;
  Matrix whitened_mean_;
  Matrix whitened_root_;  // V, with V Vᵀ the precision of the whitened values under q
  Matrix map_;
  Matrix mean_;  // μ
  double log_scale_ = 0;
};

}  // namespace gpclab::mcmc
