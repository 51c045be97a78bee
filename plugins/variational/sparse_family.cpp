// The sparse variational approximation (Titsias 2009), in terms of whitened weights.
#include "sparse_family.hpp"

#include <numeric>

#include "gpclab/base/parallel.hpp"
#include "gpclab/numerics/blocks.hpp"

namespace gpclab::variational {
namespace {

// The features of this many rows stay in the cache.
constexpr Index kChunk = 128;

/// Φ X, from slices of the rows that run in parallel and are added in order.
Matrix project(const Matrix& features, const Matrix& x) {
  const Index slice = kChunk * block_count(x.rows(), 32 * kChunk);
  std::vector<Matrix> parts(block_count(x.rows(), slice));
  parallel_blocks(x.rows(), slice, [&](Index begin, Index count) {
    Matrix& sum = parts[begin / slice] = Matrix::Zero(features.rows(), x.cols());
    for (Index first = begin; first < begin + count; first += kChunk) {
      const Index rows = std::min(kChunk, begin + count - first);
      multiply(1, features.middleCols(first, rows), Use::plain, x.middleRows(first, rows),
               Use::plain, 1, sum);
    }
  });
  return std::accumulate(parts.begin() + 1, parts.end(), parts[0]);
}

/// Φᵀ W. It reads Φ from the end, which `project` has left in the cache.
Matrix lift(const Matrix& features, const Matrix& w) {
  Matrix latent(features.cols(), w.cols());
  parallel_blocks(latent.rows(), kChunk, [&](Index from_end, Index count) {
    const Index begin = latent.rows() - from_end - count;
    multiply(1, features.middleCols(begin, count), Use::transposed, w, Use::plain, 0,
             latent.middleRows(begin, count));
  });
  return latent;
}

}  // namespace

SparseFamily::SparseFamily(const Problem& problem, Matrix directions, Matrix features,
                           std::optional<InducingSet> inducing)
    : problem(problem),
      directions(std::move(directions)),
      features(std::move(features)),
      inducing(std::move(inducing)),
      explained(this->features.colwise().squaredNorm()),
      remainder((problem.prior().variance(problem.inputs) - explained).cwiseMax(0)) {}

std::shared_ptr<const Factorization> SparseFamily::factorization(const Matrix& parameters) const {
  return std::make_shared<SparseFactorization>(*this, parameters);
}

Family::Shift SparseFamily::shift(const Matrix& weights) const {
  const Matrix mean = project(features, weights);
  return {lift(features, mean), mean.squaredNorm() / 2};
}

SparseFactorization::SparseFactorization(const SparseFamily& family, const Matrix& precision)
    : family_(family),
      factor_(weight_precision(family.features, precision)),
      inverse_(factor_.inverse()) {
  parameters = precision;
  covariance = isotropic_blocks(family.remainder, family.directions.cols());
  if (inverse_.size() > 0) {
    covariance += feature_covariance(inverse_, family.features);
  }
  divergence = (factor_.log_determinant() + (inverse_.lower.diagonal().array() - 1).sum()) / 2;
  rounding = 1e-14 * family.explained.dot(precision.cwiseAbs().rowwise().sum());
}

NewtonStep SparseFactorization::solve(const Matrix& residual) const {
  Matrix w = factor_.solve(project(family_.features, residual).reshaped());
  // The size is unchanged, so the entries stay.
  w.resize(family_.features.rows(), residual.cols());
  Matrix latent = lift(family_.features, w);
  return {residual - multiply_blocks(parameters, latent), std::move(latent)};
}

// Row i's term depends on its mean μᵀ φ_i, with the derivative a_i. It depends on its covariance
// (k_ii - |φ_i|²) I + (φ_iᵀ (P⁻¹)_ab φ_i)_ab, with the derivative -½ W_i.
PriorAdjoint SparseFactorization::adjoint(const Matrix& weights) const {
  const Matrix& phi = family_.features;
  const Index m = phi.rows();
  const Index order = weights.cols();
  const Vector traces = block_diagonals(parameters).rowwise().sum();
  Matrix slope = product(project(phi, weights), Use::plain, weights, Use::transposed);
  slope += phi * traces.asDiagonal();
  const Matrix inverse = inverse_.dense();
  for (Index a = 0; a < order; ++a) {
    for (Index b = 0; b <= a; ++b) {
      const Matrix both = inverse.block(a * m, b * m, m, m) + inverse.block(b * m, a * m, m, m);
      const auto w = parameters.col(a * order + b);
      parallel_blocks(phi.cols(), 2 * kChunk, [&](Index begin, Index count) {
        multiply(a == b ? -0.5 : -1, both, Use::plain,
                 phi.middleCols(begin, count) * w.segment(begin, count).asDiagonal(), Use::plain, 1,
                 slope.middleCols(begin, count));
      });
    }
  }
  PriorAdjoint result =
      family_.inducing.value().adjoint(family_.problem.inputs, phi, std::move(slope));
  result.mean = weights * family_.directions.colwise().sum().transpose();
  result.variance = -traces / 2;
  return result;
}

std::shared_ptr<const Posterior> SparseFactorization::posterior(const Matrix& weights) const {
  return std::make_shared<SparsePosterior>(
      family_.inducing.value(),
      WeightDistribution{product(family_.features, Use::plain, weights, Use::plain), inverse_},
      family_.directions);
}

}  // namespace gpclab::variational
