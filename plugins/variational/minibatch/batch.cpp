#include "batch.hpp"

namespace gpclab::variational {

Batch::Batch(const Problem& rows, const SparseGaussian& q, Index pairs, const RandomStream& random)
    : rows_(rows), q_(q) {
  const Prior& prior = rows.prior();
  const Matrix cross = prior.cross(q.inducing().inputs(), rows.inputs);
  features_ = cross;
  multiply_triangular(Side::left, q.whitener(), Use::plain, features_);
  reduced_ = product(q.reduction(), Use::plain, features_, Use::plain);
  mean_ = product(features_, Use::transposed, q.mean(), Use::plain);
  if (rows.latents() == 1) {  // Softmax ignores a mean that all the classes share.
    mean_ += prior.mean(rows.inputs);
  }
  const Vector explained = cross.cwiseProduct(reduced_).colwise().sum();
  terms_ = expectations(rows, mean_, (prior.variance(rows.inputs) - explained).cwiseMax(0), pairs,
                        random);
  slope_ = product(features_, Use::plain, terms_.slope, Use::plain);
}

Symmetric Batch::precision() const {
  Symmetric sum{Matrix::Zero(features_.rows(), features_.rows())};
  rank_update(1, features_ * terms_.precision.cwiseMax(0).cwiseSqrt().asDiagonal(), Use::plain,
              sum.lower);
  return sum;
}

// The batch's own sites are Λ_b and h_b = Φ a + Λ_b μ, for the slopes a of its rows.
WeightSites Batch::natural_step(WeightSites sites, const Symmetric& precision, double scale,
                                double rate) const {
  const Matrix& mean = q_.mean();
  sites.precision.lower = (1 - rate) * sites.precision.lower + rate * scale * precision.lower;
  sites.shift = (1 - rate) * sites.shift + rate * scale * (slope_ + precision.times(mean));

  const Matrix pull = sites.shift - mean - sites.precision.times(mean);
  const Matrix step = sites.posterior_precision().solve(pull);
  sites.shift -= (1 - trusted_share(step, pull.cwiseProduct(step).sum(), rate * scale)) * pull;
  return sites;
}

// A step rests on a quadratic model of the log likelihood, which fails where the curvature grows
// fast, as under a log link. So it is halved until the rows' log likelihood, times `weight`, falls
// below its tangent by no more than the step's gain to first order.
double Batch::trusted_share(const Matrix& step, double gain, double weight) const {
  constexpr double kLeastShare = 1e-9;
  const Matrix directions = relevant_directions(rows_);
  const Matrix latent = product(mean_, Use::plain, directions, Use::transposed);
  const Matrix move = product(product(features_, Use::transposed, step, Use::plain), Use::plain,
                              directions, Use::transposed);
  const auto log_likelihood = [&](double share) {
    return rows_.likelihood.log_densities(rows_.observations, latent + share * move).sum();
  };
  const double start = log_likelihood(0);
  const double tangent =
      rows_.likelihood.slopes(rows_.observations, latent).cwiseProduct(move).sum();
  double share = 1;
  while (share > kLeastShare &&
         !(weight * (start + share * tangent - log_likelihood(share)) <= share * gain)) {
    share /= 2;
  }
  return share;
}

// With α = L⁻ᵀ μ, the terms have the derivative G = α aᵀ + D R Φ diag(w) in K(Z, X).
//
// The inducing inputs move with the function under q held, as SparseGaussian::carry holds it. Then
// only the change of K(Z, X) outside the span of the features counts, which puts -G Φᵀ L⁻¹ on the
// rows of K(Z, Z). That has far less noise than the gradient at fixed weights.
//
// The hyperparameters move with the distribution of the inducing values held. That adds
// ½ (α αᵀ + D L⁻ᵀ (S - I + Λ_b) L⁻¹) on K(Z, Z). Where q is at its optimum, both gradients are
// those of the maximised bound.
BatchGradient Batch::gradient(const Symmetric& precision, double scale) && {
  const Prior& prior = rows_.prior();
  const Inputs& inducing = q_.inducing().inputs();
  const Matrix& whitener = q_.whitener();
  const auto functions = static_cast<double>(mean_.cols());
  const Vector weights = scale * functions * terms_.precision.cwiseMax(0);
  Matrix alpha = q_.mean();
  multiply_triangular(Side::left, whitener, Use::transposed, alpha);

  Matrix cross = std::move(reduced_);
  cross.array().rowwise() *= weights.array().transpose();
  multiply(scale, alpha, Use::plain, terms_.slope, Use::transposed, 1, cross);
  Matrix gram = product(alpha, Use::plain, slope_, Use::transposed);
  multiply(-scale * functions, q_.reduction(), Use::plain, precision.dense(), Use::plain, -scale,
           gram);
  multiply_triangular(Side::right, whitener, Use::plain, gram);
  gram.diagonal() *= 1 + q_.inducing().noise();

  BatchGradient result{prior.gradient(inducing, {}), {}};
  std::vector<Vector>& sums = result.hyperparameters;
  const auto by_rows =
      prior.backpropagate_to_rows({inducing, rows_.inputs, std::move(cross)}, sums);
  const auto by_span = prior.backpropagate_to_rows({inducing, inducing, std::move(gram)}, sums);
  if (by_rows && by_span) {
    result.inducing = *by_rows + *by_span;
  }
  if (!rows_.wants_gradient) {
    return result;
  }

  Matrix held = Symmetric{q_.covariance().lower + scale * precision.lower}.dense();
  held.diagonal().array() -= 1;
  multiply_triangular(Side::left, whitener, Use::transposed, held);
  multiply_triangular(Side::right, whitener, Use::plain, held);
  multiply(0.5, alpha, Use::plain, alpha, Use::transposed, functions / 2, held);
  held.diagonal() *= 1 + q_.inducing().noise();
  PriorAdjoint at_inducing{.grams = {{inducing, {std::move(held)}}}};
  PriorAdjoint at_rows{.variance = -weights / 2};
  if (rows_.latents() == 1) {
    Matrix excess = scale * slope_ - q_.mean();
    multiply_triangular(Side::left, whitener, Use::transposed, excess);
    at_inducing.mean = -excess;
    at_rows.mean = scale * terms_.slope;
  }
  prior.backpropagate(inducing, at_inducing, sums);
  prior.backpropagate(rows_.inputs, at_rows, sums);
  for (const Vector& own : terms_.likelihood_gradient) {
    sums.emplace_back(scale * own);
  }
  return result;
}

}  // namespace gpclab::variational
