#include "gpclab/model/likelihood.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace gpclab {
namespace {

/// The prediction of a mixture, from those of its components.
Prediction mix(const std::vector<Prediction>& parts, const Vector& weights) {
  Prediction mixed = parts.front();
  const Vector log_weights = weights.array().log().matrix();
  Vector terms(weights.size());
  for (Index entry = 0; entry < mixed.log_probabilities.size(); ++entry) {
    for (Index k = 0; k < weights.size(); ++k) {
      terms[k] = log_weights[k] + parts[k].log_probabilities(entry);
    }
    mixed.log_probabilities(entry) = std::min(log_sum_exp(terms), 0.0);
  }
  mixed.mean.setZero();
  mixed.variance.setZero();
  for (Index k = 0; k < weights.size(); ++k) {
    mixed.mean += weights[k] * parts[k].mean;
  }
  for (Index k = 0; k < weights.size(); ++k) {
    mixed.variance += weights[k] * (parts[k].variance + (parts[k].mean - mixed.mean).cwiseAbs2());
  }
  return mixed;
}

}  // namespace

Prediction Likelihood::predict(Parameters parameters, const LatentMarginals& latent) const {
  std::vector<Prediction> parts;
  for (const Matrix& mean : latent.means) {
    parts.push_back(predict_gaussian(parameters, mean, latent.covariance));
  }
  Prediction prediction = parts.size() == 1 ? std::move(parts.front()) : mix(parts, latent.weights);
  prediction.latent_mean = latent.mean();
  prediction.latent_variance = latent.variance();
  return prediction;
}

Tilted ScalarLikelihood::tilted(const Observation& y, const Gaussian& base) const {
  // A link changes fastest at zero, and a noise model at the observed value.
  const double landmark = y.targets.classes.empty() ? y.value() : 0;
  return tilt(
      base, [&](double f) { return log_density(y, f); }, landmark);
}

void ScalarLikelihood::backpropagate_tilted(const Observation& y, const Gaussian& base,
                                            Gradients gradients) const {
  const auto objective = [&](Parameters parameters) {
    return tilted({y.targets, y.row, parameters}, base).log_normalizer;
  };
  add_numerical_gradient(objective, y.parameters, gradients);
}

Vector ScalarLikelihood::log_densities(const Observations& y, const MatrixView& f) const {
  return Vector::NullaryExpr(y.size(), [&](Index i) { return log_density(y[i], f(i, 0)); });
}

std::optional<std::string> ScalarLikelihood::objection(const Dataset& train) const {
  if (train.targets.class_count() == 2) {
    return std::nullopt;
  }
  return fmt::format("it needs two classes, but '{}' has {}: {}", train.target_name,
                     train.targets.class_count(), list_names(train.targets.classes, 12));
}

Prediction ScalarLikelihood::predict_gaussian(Parameters parameters, const MatrixView& mean,
                                              const MatrixView& covariance) const {
  const Targets both{Eigen::Vector2d(0, 1), {"negative", "positive"}};
  const auto log_probability = [&](Index i, Index label) {
    const Tilted integral = tilted({both, label, parameters}, {mean(i, 0), covariance(i, 0)});
    return std::min(integral.log_normalizer, 0.0);
  };
  return {.log_probabilities = Matrix::NullaryExpr(mean.rows(), 2, log_probability)};
}

void SmoothLikelihood::backpropagate_derivatives(const Observation& y, double f,
                                                 const Derivatives& adjoint,
                                                 Gradients gradients) const {
  const auto objective = [&](Parameters parameters) {
    const Derivatives at = derivatives({y.targets, y.row, parameters}, f);
    return adjoint.value * at.value + adjoint.first * at.first + adjoint.second * at.second;
  };
  add_numerical_gradient(objective, y.parameters, gradients);
}

}  // namespace gpclab
