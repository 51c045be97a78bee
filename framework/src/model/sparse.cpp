#include "gpclab/model/sparse.hpp"

#include "gpclab/base/parallel.hpp"
#include "gpclab/numerics/blocks.hpp"

namespace gpclab {

namespace {

constexpr Index kChunk = 256;  // rows whose features stay in the cache

/// Adds Φ diag(w) Φᵀ to a lower triangle, as one symmetric update for each sign of w.
void add_weighted(const MatrixView& features, const VectorView& weights, Matrix& lower) {
  Matrix scaled(features.rows(), features.cols());
  Index positives = 0;
  Index negatives = 0;
  for (Index i = 0; i < features.cols(); ++i) {
    const Index place = weights[i] < 0 ? scaled.cols() - ++negatives : positives++;
    scaled.col(place) = std::sqrt(std::abs(weights[i])) * features.col(i);
  }
  for (const auto& [sign, part] :
       {std::pair(1, scaled.leftCols(positives)), std::pair(-1, scaled.rightCols(negatives))}) {
    if (part.size() > 0) {
      rank_update(sign, part, Use::plain, lower);
    }
  }
}

/// Φ diag(w) Φᵀ. The rows are cut into a few slices that run in parallel, and are added in order.
Matrix weighted_gram(const MatrixView& features, const VectorView& weights) {
  const Index m = features.rows();
  const Index slice = kChunk * block_count(features.cols(), 8 * kChunk);
  std::vector<Symmetric> sums(block_count(features.cols(), slice), {Matrix::Zero(m, m)});
  parallel_blocks(features.cols(), slice, [&](Index begin, Index count) {
    for (Index first = begin; first < begin + count; first += kChunk) {
      const Index rows = std::min(kChunk, begin + count - first);
      add_weighted(features.middleCols(first, rows), weights.segment(first, rows),
                   sums[begin / slice].lower);
    }
  });
  for (std::size_t k = 1; k < sums.size(); ++k) {
    sums[0].lower += sums[k].lower;
  }
  return sums[0].dense();
}

}  // namespace

Cholesky weight_precision(const MatrixView& features, const Matrix& precision) {
  const Index m = features.rows();
  const Index order = block_order(precision);
  Symmetric p{Matrix::Identity(m * order, m * order)};
  parallel_for(order * order, [&](Index entry) {
    if (const Index a = entry % order, b = entry / order; a >= b) {
      p.lower.block(a * m, b * m, m, m) += weighted_gram(features, precision.col(entry));
    }
  });
  auto factor = Cholesky::of(std::move(p));
  if (!factor) {
    throw NumericalError("the sites leave the weights with no proper posterior");
  }
  return std::move(*factor);
}

InducingSet::InducingSet(Prior prior, const Inputs& candidates, double noise)
    : prior_(std::move(prior)), noise_(noise) {
  std::vector<Index> kept;
  for (Index row = 0; const double variance : prior_.variance(candidates)) {
    if (variance > 0) {
      kept.push_back(row);
    }
    ++row;
  }
  inputs_ = candidates.select(kept);
  lower_ = prior_.gram(inputs_).lower;
  lower_.diagonal() *= 1 + noise_;
  if (kept.empty() || !factorize(lower_)) {
    throw NumericalError(
        "the kernel matrix of the inducing inputs is zero, or not positive semidefinite");
  }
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
  gram.diagonal() *= 1 + noise_;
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
  // The blocks (a, b) of one column b take turns on rows whose features stay in the cache.
  parallel_for(order, [&](Index b) {
    std::vector<Matrix> folded;
    for (Index a = b; a < order; ++a) {
      const auto square = covariance.lower.block(a * m, b * m, m, m);
      folded.push_back(a == b ? Matrix(2 * square) : Matrix(square + square.transpose()));
      folded.back().diagonal() /= 2;
    }
    parallel_blocks(features.cols(), kChunk, [&](Index begin, Index count) {
      Matrix image;
      for (Index a = b; a < order; ++a) {
        image = features.middleCols(begin, count);
        multiply_triangular(Side::left, folded[a - b], Use::plain, image);
        for (Index i = begin; i < begin + count; ++i) {
          blocks(i, b * order + a) = blocks(i, a * order + b) =
              image.col(i - begin).dot(features.col(i));
        }
      }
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
  Matrix change = feature_covariance(weights_.covariance, phi);
  if (change.cols() == 1) {
    change = isotropic_blocks(change.col(0), directions_.cols());
  }
  change -= isotropic_blocks(phi.colwise().squaredNorm(), directions_.cols());
  const Matrix deviation =
      product(phi, Use::transposed, weights_.mean, Use::plain) * directions_.transpose();
  return {deviation.colwise() + inducing_.prior().mean(inputs),
          isotropic_blocks(inducing_.prior().variance(inputs), directions_.rows()) +
              transform_blocks(directions_, change)};
}

std::optional<Matrix> SparsePosterior::joint_covariance(const Inputs& inputs) const {
  const Matrix phi = inducing_.features(inputs);
  const Index m = inputs.size();
  Matrix joint = Matrix::Zero(m * directions_.rows(), m * directions_.rows());
  for (Index c = 0; c < directions_.rows(); ++c) {
    joint.block(c * m, c * m, m, m) = inducing_.prior().gram(inputs).dense();
  }
  if (weights_.covariance.size() < weights_.mean.size()) {
    const Matrix change =
        product(phi, Use::transposed, weights_.covariance.times(phi) - phi, Use::plain);
    for (Index a = 0; a < directions_.rows(); ++a) {
      for (Index b = 0; b < directions_.rows(); ++b) {
        joint.block(a * m, b * m, m, m) += directions_.row(a).dot(directions_.row(b)) * change;
      }
    }
    return joint;
  }
  // From the weights to the values.
  Matrix lift(weights_.covariance.size(), joint.cols());
  for (Index c = 0; c < directions_.rows(); ++c) {
    for (Index d = 0; d < directions_.cols(); ++d) {
      lift.block(d * phi.rows(), c * m, phi.rows(), m) = directions_(c, d) * phi;
    }
  }
  multiply(1, lift, Use::transposed, weights_.covariance.times(lift) - lift, Use::plain, 1, joint);
  return joint;
}

NamedArrays SparsePosterior::save() const {
  NamedArrays arrays{{"inducing", save_inputs(inducing_.inputs())},
                     {"mean", weights_.mean},
                     {"covariance", weights_.covariance.dense()},
                     {"directions", directions_}};
  if (inducing_.noise() > kInducingNoise) {
    arrays["noise"] = Matrix::Constant(1, 1, inducing_.noise());
  }
  return with_type(std::move(arrays), "sparse");
}

SparsePosterior SparsePosterior::restore(const NamedArrays& saved, const Prior& prior,
                                         const Inputs& train, Index latents) {
  InducingSet inducing(
      prior, saved_inputs(saved, "inducing", train),
      saved.contains("noise") ? saved_array(saved, "noise", 1, 1)(0) : kInducingNoise);
  const Matrix& directions = saved_array(saved, "directions", latents, kAnySize);
  const Matrix& mean = saved_array(saved, "mean", inducing.inputs().size(), directions.cols());
  const bool is_shared = saved_array(saved, "covariance", kAnySize, kAnySize).rows() == mean.rows();
  const Index order = is_shared ? mean.rows() : mean.size();
  return {
      std::move(inducing), {mean, {saved_array(saved, "covariance", order, order)}}, directions};
}

}  // namespace gpclab
