#pragma once

#include "gpclab/model/inference.hpp"
#include "gpclab/model/particles.hpp"

namespace gpclab::mcmc {

/// At one point, the logarithms of two densities over that of q.
struct Excess {
  /// Not normalised.
  double posterior;
  /// The mixture that annealing starts from.
  double start;

  /// On the geometric path from the start, at 0, to the posterior, at 1.
  [[nodiscard]] double at(double beta) const { return beta * posterior + (1 - beta) * start; }
};

/// The posterior, in coordinates x in which a Gaussian approximation q of it is standard normal:
///   p(f) p(y | f) = exp(log_scale) N(x; 0, I) exp(excess(d)),   f = μ + d,   d = A x.
/// The better q is, the flatter the excess. Without sites q is the prior, and the excess the log
/// likelihood. x has one entry for each latent function and each direction in which K is not zero.
///
/// On separable classes q has a lighter tail than the posterior, and weights that start from q
/// alone have infinite variance. So annealing starts from a mixture of q and a wide Gaussian, which
/// has q's mean and the prior's covariance. The posterior's density over the mixture's is bounded.
class Target {
 public:
  /// The wide Gaussian has one part in this many of the mixture.
  static constexpr Index kMixtureParts = 8;

  Target(const Problem& problem, const std::optional<Sites>& sites);

  [[nodiscard]] Index dimension() const { return map_.cols() * copies_; }
  [[nodiscard]] double log_scale() const { return log_scale_; }
  /// Without sites, the wide Gaussian is q itself.
  [[nodiscard]] bool has_sites() const { return sites_.has_value(); }

  // Each column is one chain's.

  /// d for each x.
  [[nodiscard]] Matrix deviations(const Matrix& x) const;
  [[nodiscard]] Excess excess(const VectorView& d) const;
  /// The gradient of Excess::at in x, for each d.
  [[nodiscard]] Matrix forces(const Matrix& d, double beta) const;
  /// Turns draws of q into draws of the wide Gaussian.
  void widen(MatrixSpan x) const;
  /// Equally weighted.
  [[nodiscard]] Particles particles(Matrix x, Index groups) const;

 private:
  void apply_sites(const Matrix& root);
  /// The log odds of the wide Gaussian against q in the mixture, given ½ dᵀ W d.
  [[nodiscard]] double wide_log_odds(double site_energy) const;

  const Problem& problem_;
  std::optional<Sites> sites_;
  Index copies_;  // A is this many copies of map_ on a diagonal; with sites, one
  Particles basis_;
  Matrix whitened_mean_;
  Matrix whitened_root_;  // V, with V Vᵀ the precision of the whitened values under q
  Matrix map_;
  Matrix mean_;  // μ
  double log_scale_ = 0;
  double log_root_determinant_ = 0;  // log |V|
};

}  // namespace gpclab::mcmc
