// Predictions from a mixture of Gaussians, and their Monte Carlo errors.
#include <limits>

#include "gpclab/model/likelihood.hpp"
#include "gpclab/numerics/blocks.hpp"

namespace gpclab {
namespace {

/// The weighted sum of the components that are stacked in `values`.
Matrix weighted_sum(const MatrixView& values, const VectorView& weights) {
  const Index rows = values.rows() / weights.size();
  Matrix sum(rows, values.cols());
  for (Index c = 0; c < values.cols(); ++c) {
    sum.col(c) = Eigen::Map<const Matrix>(values.col(c).data(), rows, weights.size()) * weights;
  }
  return sum;
}

/// The same for values that are logarithms, and that may all lie far below zero.
Matrix log_weighted_sum(Matrix values, const VectorView& weights) {
  const Index rows = values.rows() / weights.size();
  const Eigen::RowVectorXd log_weights = weights.array().log();
  Matrix peaks(rows, values.cols());
  for (Index c = 0; c < values.cols(); ++c) {
    Eigen::Map<Matrix> terms(values.col(c).data(), rows, weights.size());
    terms.rowwise() += log_weights;
    peaks.col(c) = terms.rowwise().maxCoeff().cwiseMax(std::numeric_limits<double>::lowest());
    terms.colwise() -= peaks.col(c);
  }
  vectorized::exp(entries(values));
  return (peaks.array() + weighted_sum(values, Vector::Ones(weights.size())).array().log()).min(0);
}

/// The weighted mean square of the components about `centre`.
Matrix spread_about(const Matrix& centre, const MatrixView& values, const VectorView& weights) {
  return weighted_sum((values - centre.replicate(weights.size(), 1)).cwiseAbs2(), weights);
}

/// The standard error of weighted_sum(values, weights), from leaving out each component in turn.
Matrix jackknife(const Matrix& values, const Vector& weights) {
  const Index count = weights.size();
  const Index rows = values.rows() / count;
  Matrix replicates(values.rows(), values.cols());
  for (Index k = 0; k < count; ++k) {
    Vector others = weights;
    others[k] = 0;
    if (others.sum() == 0) {
      return Matrix::Constant(rows, values.cols(), std::numeric_limits<double>::infinity());
    }
    replicates.middleRows(k * rows, rows) = weighted_sum(values, others / others.sum());
  }
  const Vector equal = Vector::Constant(count, 1 / static_cast<double>(count));
  return (static_cast<double>(count - 1) *
          spread_about(weighted_sum(replicates, equal), replicates, equal))
      .cwiseSqrt();
}

/// One prediction for components that are stacked in `parts`.
Prediction mix(Prediction parts, const VectorView& weights) {
  Prediction mixed{
      .log_probabilities = log_weighted_sum(std::move(parts.log_probabilities), weights),
      .mean = weighted_sum(parts.mean, weights)};
  mixed.variance =
      weighted_sum(parts.variance, weights) + spread_about(mixed.mean, parts.mean, weights);
  return mixed;
}

}  // namespace

Matrix LatentMarginals::mean() const { return weighted_sum(means, weights); }

Matrix LatentMarginals::variance() const {
  return spread_about(mean(), means, weights) + block_diagonals(covariance);
}

Prediction Likelihood::predict(Parameters parameters, const LatentMarginals& latent) const {
  const Matrix centre = latent.mean();
  if (latent.weights.size() == 1 && latent.log_probabilities.size() == 0) {
    Prediction prediction = predict_gaussian({latent.means, latent.covariance, parameters});
    prediction.log_probability_bound = latent.log_probability_bound;
    prediction.latent_mean = centre;
    prediction.latent_variance = latent.variance();
    return prediction;
  }
  const Index size = latent.weights.size() / latent.groups;
  const Index rows = size * centre.rows();
  const Matrix covariance = latent.covariance.replicate(size, 1);

  // Each group's own prediction, with its latent spread about the centre of all.
  std::vector<Prediction> each;
  Vector shares(latent.groups);
  for (Index g = 0; g < latent.groups; ++g) {
    Vector weights = latent.weights.segment(g * size, size);
    shares[g] = weights.sum();
    weights = shares[g] > 0 ? Vector(weights / shares[g]) : Vector::Unit(size, 0);
    const MatrixView means = latent.means.middleRows(g * rows, rows);
    Prediction parts =
        latent.log_probabilities.size() > 0
            ? Prediction{latent.log_probabilities.middleRows(g * rows, rows)}
            : predict_gaussian({means, covariance, parameters, size, RandomStream(g)});
    Prediction& group = each.emplace_back(mix(std::move(parts), weights));
    group.latent_mean = weighted_sum(means, weights);
    group.latent_variance = spread_about(centre, means, weights);
  }

  const Prediction groups = concatenate(each);
  Prediction prediction = mix(groups, shares);
  prediction.latent_mean = centre;
  prediction.latent_variance = latent.variance();
  if (latent.groups > 1) {
    prediction.probability_std_error = jackknife(groups.probabilities(), shares);
    prediction.latent_mean_std_error = jackknife(groups.latent_mean, shares);
    prediction.latent_variance_std_error = jackknife(groups.latent_variance, shares);
  }
  return prediction;
}

}  // namespace gpclab
