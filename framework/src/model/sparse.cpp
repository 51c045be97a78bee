#include "gpclab/model/sparse.hpp"

#include "gpclab/base/parallel.hpp"
#include "gpclab/numerics/blocks.hpp"

namespace gpclab {

InducingSet::InducingSet(Prior prior, const Inputs& candidates) : prior_(std::move(prior)) {
  Symmetric correlation = prior_.gram(candidates);
  const Vector sd = correlation.lower.diagonal().cwiseSqrt();
  const Vector scale = (sd.array() > 0).select(sd.cwiseInverse(), 0);
  correlation.lower.triangularView<Eigen::Lower>() =
      scale.asDiagonal() * correlation.lower * scale.asDiagonal();
  const PivotedCholesky factor = factorize_pivoted(std::move(correlation), kRedundant);
  inputs_ = candidates.select(factor.pivots);
  lower_ = (sd.asDiagonal() * factor.root).eval()(factor.pivots, Eigen::seqN(0, inputs_.size()));
}

Matrix InducingSet::features(const Inputs& inputs) const {
  Matrix cross = prior_.cross(inputs_, inputs);
  solve_triangular(Side::left, lower_, Use::plain, cross);
  return cross;
}

// Φ = L⁻¹ K_zx changes by L⁻¹ dK_zx - ½ L⁻¹ dK_zz L⁻ᵀ Φ, and by a rotation, which has no effect.
PriorAdjoint InducingSet::adjoint(const Inputs& train, const Matrix& features,
                                  Matrix feature_adjoint) const {
  solve_triangular(Side::left, lower_, Use::transposed, feature_adjoint);
  Matrix gram = product(feature_adjoint, Use::plain, features, Use::transposed);
  solve_triangular(Side::right, lower_, Use::plain, gram);
  PriorAdjoint result;
  result.grams.push_back({inputs_, {-(gram + gram.transpose()) / 4}});
  result.crosses.push_back({inputs_, train, std::move(feature_adjoint)});
  return result;
}

// A quadratic form φᵀ S φ needs only the triangle of S + Sᵀ, which halves the work.
Matrix feature_covariance(const Symmetric& covariance, const MatrixView& features) {
  const Index m = features.rows();
  const Index order = covariance.size() / m;
  Matrix blocks(features.cols(), order * order);
  parallel_for(order * order, [&](Index entry) {
    const Index a = entry % order;
    const Index b = entry / order;
    if (a < b) {
      return;
    }
    const auto square = covariance.lower.block(a * m, b * m, m, m);
    Matrix folded = a == b ? Matrix(2 * square) : Matrix(square + square.transpose());
    folded.diagonal() /= 2;
    parallel_blocks(features.cols(), 256, [&](Index begin, Index count) {
      Matrix image = features.middleCols(begin, count);
      multiply_triangular(Side::left, folded, Use::plain, image);
      const Vector forms = image.cwiseProduct(features.middleCols(begin, count)).colwise().sum();
      blocks.col(entry).segment(begin, count) = forms;
      blocks.col(a * order + b).segment(begin, count) = forms;
    });
  });
  return blocks;
}

SparsePosterior::SparsePosterior(InducingSet inducing, WeightDistribution weights,
                                 Matrix directions)
    : inducing_(std::move(inducing)),
      weights_(std::move(weights)),
      directions_(std::move(directions)) {}

LatentMarginals SparsePosterior::marginals(const Inputs& inputs) const {
  const Matrix phi = inducing_.features(inputs);
  const Matrix change = feature_covariance(weights_.covariance, phi) -
                        isotropic_blocks(phi.colwise().squaredNorm(), directions_.cols());
  const Matrix deviation =
      product(phi, Use::transposed, weights_.mean, Use::plain) * directions_.transpose();
  return {deviation.colwise() + inducing_.prior().mean(inputs),
          isotropic_blocks(inducing_.prior().variance(inputs), directions_.rows()) +
              transform_blocks(directions_, change)};
}

NamedArrays SparsePosterior::save() const {
  return {{"inducing", inducing_.inputs().features()},
          {"identities", identities(inducing_.inputs())},
          {"mean", weights_.mean},
          {"covariance", weights_.covariance.dense()},
          {"directions", directions_}};
}

}  // namespace gpclab
