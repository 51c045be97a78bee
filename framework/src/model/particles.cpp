#include "gpclab/model/particles.hpp"

#include <limits>

#include "gpclab/numerics/sampling.hpp"
#include "gpclab/numerics/special.hpp"

namespace gpclab {
namespace {

double sample_sd(const Array& values) {
  return std::sqrt((values - values.mean()).square().sum() /
                   static_cast<double>(values.size() - 1));
}

}  // namespace

Matrix ParticlePosterior::features(const Inputs& inputs) const {
  Matrix cross = prior_.cross(particles_.basis, inputs);
  solve_triangular(Side::left, particles_.lower, Use::plain, cross);
  return cross;
}

Matrix ParticlePosterior::means(const Inputs& inputs, const Matrix& features,
                                const Matrix& whitened) const {
  const Index rank = features.rows();
  Matrix stacked = prior_.mean(inputs).replicate(whitened.rows(), particles_.latents);
  for (Index c = 0; c < particles_.latents; ++c) {
    multiply(1, features, Use::transposed, whitened.middleCols(c * rank, rank), Use::transposed, 1,
             Eigen::Map<Matrix>(stacked.col(c).data(), inputs.size(), whitened.rows()));
  }
  return stacked;
}

LatentMarginals ParticlePosterior::marginals(const Inputs& inputs) const {
  const Matrix phi = features(inputs);
  const Array prior_variance = prior_.variance(inputs);
  Array variance = prior_variance - phi.colwise().squaredNorm().transpose().array();
  // At a basis input without noise it is zero, which rounding misses on either side.
  variance = (variance.abs() < 1e-12 * prior_variance).select(0, variance);
  const Matrix identity = Matrix::Identity(particles_.latents, particles_.latents);
  return {means(inputs, phi, particles_.whitened),
          variance.matrix() * identity.reshaped().transpose(), particles_.weights,
          particles_.groups};
}

std::optional<Matrix> ParticlePosterior::draw(const Inputs& inputs, Index count,
                                              RandomStream random) const {
  const Matrix phi = features(inputs);
  Symmetric covariance = prior_.gram(inputs);
  const double negligible = kNumericalRank * covariance.lower.diagonal().maxCoeff();
  rank_update(-1, phi, Use::transposed, covariance.lower);
  const Matrix root = factorize_pivoted(std::move(covariance), negligible).root;

  const std::vector<Index> sorted = resample_systematically(random, particles_.weights, count);
  std::vector<Index> chosen = random.permutation(count);
  for (Index& index : chosen) {
    index = sorted[index];
  }
  Matrix draws =
      means(inputs, phi, particles_.whitened(chosen, Eigen::seqN(0, particles_.whitened.cols())));
  const Index columns = count * particles_.latents;
  multiply(1, root, Use::plain, random.normals(root.cols(), columns), Use::plain, 1,
           Eigen::Map<Matrix>(draws.data(), inputs.size(), columns));
  return draws;
}

NamedArrays ParticlePosterior::save() const {
  const auto ids = particles_.basis.ids();
  return {{"basis",
           Eigen::Map<const Eigen::VectorX<Index>>(ids.data(), std::ssize(ids)).cast<double>()},
          {"lower", particles_.lower.triangularView<Eigen::Lower>()},
          {"whitened", particles_.whitened},
          {"weights", particles_.weights},
          {"shape", Eigen::Vector2<Index>(particles_.groups, particles_.latents).cast<double>()}};
}

Evidence pool_estimates(const VectorView& log_estimates) {
  const auto count = static_cast<double>(log_estimates.size());
  const double log_mean = log_sum_exp(log_estimates) - std::log(count);
  Array ratios = log_estimates.array() - log_mean;
  vectorized::exp(entries(ratios));
  return {log_mean, Evidence::Kind::estimate, sample_sd(ratios) / std::sqrt(count)};
}

double log_spread(const VectorView& log_estimates) {
  std::vector<double> finite(log_estimates.begin(), log_estimates.end());
  std::erase_if(finite, [](double value) { return std::isinf(value); });
  return finite.size() < 2 ? std::numeric_limits<double>::infinity()
                           : sample_sd(Eigen::Map<const Array>(finite.data(), std::ssize(finite)));
}

bool too_uneven(const VectorView& log_estimates) {
  const double relative_error = 1 / std::sqrt(2 * (log_estimates.size() - 1));  // of a sample's sd
  return log_spread(log_estimates) * (1 + 2 * relative_error) > 1.5 ||
         10 * log_estimates.array().isInf().count() > log_estimates.size();
}

}  // namespace gpclab
