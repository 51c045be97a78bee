#pragma once

#include "density.hpp"

namespace gpclab::generative {

/// Gaussians with diagonal covariances. Its parameters are each component's means and log
/// variances, then the logits of the weights.
class Mixture final : public Density {
 public:
  /// A row of the matrices for each component.
  Mixture(Vector weights, Matrix means, Matrix variances);
  static Mixture fit(const MatrixView& x, Index components, RandomStream random,
                     const Context& context);

  [[nodiscard]] Matrix log_overlaps(const Items& rows, const Items& columns) const override;
  [[nodiscard]] Vector log_self_overlaps(const Items& items) const override;
  [[nodiscard]] Matrix scores(const Items& items) const override;

 private:
  /// log p(x | h), a column for each component.
  [[nodiscard]] Matrix log_densities(const MatrixView& x) const;
  /// p(h | x). Adds log p(x) to `total`.
  [[nodiscard]] Matrix responsibilities(const MatrixView& x, double& total) const;

  Vector weights_;
  Matrix means_;
  Matrix variances_;
};

}  // namespace gpclab::generative
