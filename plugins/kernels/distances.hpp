// Scaled squared distances between inputs, and their gradient, for the stationary kernels.
#pragma once

#include <utility>
#include <vector>

#include "gpclab/model/kernel.hpp"

namespace gpclab::kernels {

/// Computes the squared distances q_ij = Σ_d ((x_id - z_jd) / l_d)² of one block, to 12 digits or
/// more. Most come from a matrix product, as |x|² + |z|² - 2 x·z about the centre of the rows. That
/// cancels for pairs much closer to each other than to the centre, so those are summed directly.
class Distances {
 public:
  /// `lengthscale` has one entry, or one for each feature.
  Distances(const KernelBlock& block, const Vector& lengthscale);

  [[nodiscard]] const Matrix& squared() const& { return squared_; }
  [[nodiscard]] Matrix squared() && { return std::move(squared_); }

  /// Given ∂objective/∂q, returns ∂objective/∂log l.
  [[nodiscard]] Vector backpropagate(Matrix adjoint) const;
  /// Given ∂objective/∂q, returns ∂objective/∂x for the block's rows.
  [[nodiscard]] Matrix backpropagate_to_rows(const Matrix& adjoint) const;

 private:
  [[nodiscard]] auto difference(Index i, Index j) const {
    return (rows_.row(i) - columns_.row(j)).cwiseProduct(inverse_scale_);
  }

  MatrixView rows_;
  MatrixView columns_;
  bool isotropic_;
  Eigen::RowVectorXd inverse_scale_;
  // x_ and z_ hold the block's rows and columns, centred and scaled.
  Matrix x_;
  Matrix z_;
  Matrix squared_;
  std::vector<std::pair<Index, Index>> close_pairs_;
};

}  // namespace gpclab::kernels
