#include "training.hpp"

#include <algorithm>

#include "gpclab/numerics/clustering.hpp"

namespace gpclab::variational {
namespace {

// The full step in a hyperparameter's coordinate, and in an inducing input as a share of the usual
// distance to its nearest neighbour.
constexpr double kHyperparameterStride = 0.15;
constexpr double kInducingStride = 0.15;

// The gradients mean little until the sites have seen a few batches.
constexpr Index kStepsBeforeMoving = 3;

// The noise of so few draws for softmax is still small beside that of the batch.
constexpr Index kTrainingPairs = 2;

SparseGaussian at_prior(const Problem& problem, const Inputs& inducing) {
  InducingSet set(problem.prior(), inducing, kMovingNoise);
  WeightSites sites = WeightSites::none(set.inputs().size(), relevant_directions(problem).cols());
  return {std::move(set), std::move(sites)};
}

/// The steps of inducing inputs follow the spread of each feature, and how crowded the inputs are.
Vector strides_for(const Inputs& inducing, const Inputs& train) {
  const Vector sd = column_moments(train.features()).sd;
  const Matrix scaled =
      inducing.features() * Vector((sd.array() > 0).select(sd.cwiseInverse(), 0)).asDiagonal();
  Matrix squares = squared_distances(scaled, scaled) / static_cast<double>(sd.size());
  squares.diagonal().setConstant(1);
  Vector nearest = squares.colwise().minCoeff();
  const auto median = nearest.begin() + nearest.size() / 2;
  std::ranges::nth_element(nearest, median);
  return kInducingStride * std::sqrt(*median) * sd;
}

}  // namespace

Training::Training(const Problem& problem, const TuningProblem* tuning, const Inputs& inducing,
                   const TrainingSettings& settings, const RandomStream& random)
    : problem_(problem),
      tuning_(tuning),
      shape_(problem.size(), settings.batch, settings.least_gain),
      schedule_(shape_, relevant_directions(problem).cols(),
                settings.least_gain * problem.observations.targets.total_weight(),
                settings.most_rounds),
      random_(random),
      q_(at_prior(problem, inducing)),
      point_(tuning != nullptr ? tuning->space.start() : Vector()),
      likelihood_values_(problem.observations.parameters.begin(),
                         problem.observations.parameters.end()) {
  if (settings.moves_inducing && inducing.dimension() > 0) {
    strides_ = strides_for(q_.inducing().inputs(), problem.inputs);
  }
}

double Training::run_round(const Context& context) {
  const Index size = problem_.size();
  double sum = 0;
  for (Index pass = 0; pass < shape_.passes; ++pass) {
    std::vector<Index> order = random_.fork("order").fork(steps_).permutation(size);
    for (Index k = 0; k < shape_.batches; ++k) {
      context.checkpoint();
      const std::span rows(order.begin() + k * size / shape_.batches,
                           order.begin() + (k + 1) * size / shape_.batches);
      std::ranges::sort(rows);  // They are then gathered in the order of memory.
      sum += step(rows);
    }
  }
  const double bound = sum / static_cast<double>(shape_.passes);
  if (!std::isfinite(bound)) {
    throw NumericalError("the bound is not finite; check the scale of the hyperparameters");
  }
  schedule_.end_round(bound);
  return bound;
}

// If the first batches stood for all the rows, q would be sure of their noise, and the
// hyperparameters would follow it. So the sites stand only for the rows that they have seen.
double Training::step(std::span<const Index> rows) {
  const Dataset some{problem_.inputs.select(rows), problem_.observations.targets.select(rows)};
  const Problem part{.priors = {&q_.inducing().prior(), 1},
                     .likelihood = problem_.likelihood,
                     .inputs = some.inputs,
                     .observations = {some.targets, likelihood_values_},
                     .wants_gradient = tuning_ != nullptr};
  Batch batch(part, q_, kTrainingPairs, random_.fork("draws").fork(steps_));
  const auto size = static_cast<double>(some.size());
  const double value =
      batch.terms().value - q_.divergence() * size / static_cast<double>(problem_.size());

  const auto before = static_cast<double>(std::max<Index>(seen_, 1));
  seen_ = std::min(seen_ + some.size(), problem_.size());
  const auto seen = static_cast<double>(seen_);
  const Symmetric precision = batch.precision();
  WeightSites sites = batch.natural_step(
      {{seen / before * q_.sites().precision.lower}, seen / before * q_.sites().shift}, precision,
      seen / size, schedule_.natural_rate(steps_));

  if (steps_ < kStepsBeforeMoving || (tuning_ == nullptr && strides_.size() == 0)) {
    q_ = {q_.inducing(), std::move(sites)};
  } else {
    InducingSet next = moved(std::move(batch).gradient(precision, before / size));
    sites = q_.carry(std::move(sites), next);
    q_ = {std::move(next), std::move(sites)};
  }
  ++steps_;
  return value;
}

InducingSet Training::moved(const BatchGradient& gradient) {
  const double rate = schedule_.adam_rate(steps_);
  Inputs inputs = q_.inducing().inputs();
  if (!gradient.inducing) {
    strides_.resize(0);
  } else if (strides_.size() > 0) {
    const auto strides = strides_.asDiagonal();
    inputs = inputs.with_features(
        inputs.features() + rate * for_inducing_.direction(*gradient.inducing * strides) * strides);
  }
  Prior prior = q_.inducing().prior();
  if (tuning_ != nullptr) {
    const HyperparameterSpace& space = tuning_->space;
    Vector slope = space.free_part(gradient.hyperparameters);
    std::ignore = space.log_prior(point_, &slope);
    point_ += rate * kHyperparameterStride * for_point_.direction(slope);
    point_ = point_.cwiseMax(space.lower()).cwiseMin(space.upper());
    const ParameterValues values = space.values(point_);
    prior = tuning_->process.priors(values).front();
    std::ranges::copy(tuning_->process.likelihood_values(values), likelihood_values_.begin());
  }
  InducingSet next(std::move(prior), inputs, kMovingNoise);
  if (next.inputs().size() < inputs.size()) {
    throw NumericalError("an inducing input has moved to where the kernel has no variance");
  }
  return next;
}

}  // namespace gpclab::variational
