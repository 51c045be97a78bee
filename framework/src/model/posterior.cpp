#include "gpclab/model/posterior.hpp"

#include "gpclab/numerics/linalg.hpp"

namespace gpclab {

Matrix draw_gaussian(const Matrix& mean, Symmetric covariance, Index count, RandomStream random) {
  const double negligible = kNumericalRank * covariance.lower.diagonal().maxCoeff();
  const Matrix root = factorize_pivoted(std::move(covariance), negligible).root;
  const Matrix noise = product(root, Use::plain, random.normals(root.cols(), count), Use::plain);
  Matrix draws = mean.replicate(count, 1);
  for (Index c = 0; c < mean.cols(); ++c) {
    draws.col(c) += noise.middleRows(c * mean.rows(), mean.rows()).eval().reshaped();
  }
  return draws;
}

std::optional<Matrix> Posterior::draw(const Inputs& inputs, Index count,
                                      RandomStream random) const {
  auto covariance = joint_covariance(inputs);
  if (!covariance) {
    return std::nullopt;
  }
  return draw_gaussian(marginals(inputs).means, {std::move(*covariance)}, count, random);
}

}  // namespace gpclab
