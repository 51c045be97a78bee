// What one batch of rows says about the bound: its terms, a natural-gradient step for q (Hensman,
// Fusi and Lawrence 2013), and the gradient in the hyperparameters and the inducing inputs.
#pragma once

#include "expectations.hpp"
#include "weights.hpp"

namespace gpclab::variational {

struct BatchGradient {
  /// It is shaped like the prior's hyperparameters, and then the likelihood's.
  std::vector<Vector> hyperparameters;
  /// The derivatives in the features of the inducing inputs, if the kernel has them.
  std::optional<Matrix> inducing;
};

class Batch {
 public:
  /// `rows` is the problem for the rows of the batch alone. The batch refers to it and to `q`.
  Batch(const Problem& rows, const SparseGaussian& q, Index pairs, const RandomStream& random);

  [[nodiscard]] const Expectations& terms() const { return terms_; }
  /// Returns the derivatives of the rows' terms in μ.
  [[nodiscard]] const Matrix& slope() const { return slope_; }

  /// Returns Σ w_i φ_i φ_iᵀ. A negative w_i counts as 0, which keeps q proper.
  [[nodiscard]] Symmetric precision() const;

  // In these two, each row stands for `scale` rows, and `precision` is the result of that method.

  /// Returns the sites that lie the share `rate` of the way from `sites` to the batch's own.
  [[nodiscard]] WeightSites natural_step(WeightSites sites, const Symmetric& precision,
                                         double scale, double rate) const;
  /// The part for the hyperparameters is complete only if the problem wants a gradient.
  [[nodiscard]] BatchGradient gradient(const Symmetric& precision, double scale) &&;

 private:
  [[nodiscard]] double trusted_share(const Matrix& step, double gain, double weight) const;

  const Problem& rows_;
  const SparseGaussian& q_;
  /// Φ and R Φ have a column for each row.
  Matrix features_;
  Matrix reduced_;
  /// The means of the rows' latent values are n x D.
  Matrix mean_;
  Expectations terms_;
  Matrix slope_;
};

}  // namespace gpclab::variational
