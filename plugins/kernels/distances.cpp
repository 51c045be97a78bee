#include "distances.hpp"

#include "gpclab/numerics/linalg.hpp"

namespace gpclab::kernels {
namespace {

// A squared distance below this fraction of |x|² + |z|² has lost ten bits to cancellation.
constexpr double kCancelled = 0x1p-10;

}  // namespace

Distances::Distances(const KernelBlock& block, const Vector& lengthscale)
    : rows_(block.rows.features()),
      columns_(block.columns.features()),
      isotropic_(lengthscale.size() == 1),
      inverse_scale_(
          lengthscale.cwiseInverse().transpose().replicate(1, isotropic_ ? rows_.cols() : 1)),
      x_(rows_.rows(), rows_.cols()),
      z_(columns_.rows(), rows_.cols()),
      squared_(rows_.rows(), columns_.rows()) {
  Vector x_norms = Vector::Zero(x_.rows());
  Vector z_norms = Vector::Zero(z_.rows());
  for (Index d = 0; d < x_.cols(); ++d) {
    // Centring comes before scaling, or a large offset would cost digits. A constant feature
    // becomes 0.
    const double centre = rows_(0, d) + (rows_.col(d).array() - rows_(0, d)).mean();
    x_.col(d) = (rows_.col(d).array() - centre) * inverse_scale_[d];
    z_.col(d) = (columns_.col(d).array() - centre) * inverse_scale_[d];
    x_norms += x_.col(d).cwiseAbs2();
    z_norms += z_.col(d).cwiseAbs2();
  }
  multiply(-2, x_, Use::plain, z_, Use::transposed, 0, squared_);
  for (Index j = 0; j < z_.rows(); ++j) {
    auto column = squared_.col(j).array();
    column += x_norms.array() + z_norms[j];
    // A close pair has |x| ≈ |z|, so one threshold serves the column.
    const double threshold = 2 * kCancelled * z_norms[j];
    if (column.minCoeff() > threshold) {
      continue;
    }
    for (Index i = 0; i < x_.rows(); ++i) {
      if (!(column[i] > threshold)) {
        column[i] = difference(i, j).squaredNorm();
        close_pairs_.emplace_back(i, j);
      }
    }
  }
}

Vector Distances::backpropagate(Matrix adjoint) const {
  if (isotropic_) {
    return Vector::Constant(1, -2 * adjoint.cwiseProduct(squared_).sum());
  }
  // Σ_ij A_ij (x_id - z_jd)² expands into products, as the distances did. Close pairs are again
  // summed directly.
  Eigen::RowVectorXd sums = Eigen::RowVectorXd::Zero(x_.cols());
  for (const auto& [i, j] : close_pairs_) {
    sums += std::exchange(adjoint(i, j), 0) * difference(i, j).cwiseAbs2();
  }
  const Vector row_sums = adjoint * Vector::Ones(adjoint.cols());
  const Vector column_sums = adjoint.colwise().sum();
  const Matrix mixed = product(adjoint, Use::plain, z_, Use::plain);
  for (Index d = 0; d < x_.cols(); ++d) {
    sums[d] += row_sums.dot(x_.col(d).cwiseAbs2()) + column_sums.dot(z_.col(d).cwiseAbs2()) -
               2 * x_.col(d).dot(mixed.col(d));
  }
  return -2 * sums;
}

// The derivative of q_ij in x_id is 2 (x_id - z_jd) / l_d².
Matrix Distances::backpropagate_to_rows(const Matrix& adjoint) const {
  const Vector row_sums = adjoint * Vector::Ones(adjoint.cols());
  Matrix sums = row_sums.asDiagonal() * x_;
  multiply(-1, adjoint, Use::plain, z_, Use::plain, 1, sums);
  return sums * (2 * inverse_scale_).asDiagonal();
}

}  // namespace gpclab::kernels
