// Stochastic ascent of the sparse bound in q, the inducing inputs and the hyperparameters at once.
#pragma once

#include "adam.hpp"
#include "batch.hpp"
#include "gpclab/model/tuner.hpp"
#include "schedule.hpp"

namespace gpclab::variational {

/// Inducing inputs that move may come close to each other, so their values get more noise than
/// kInducingNoise. The bound stays valid.
inline constexpr double kMovingNoise = 1e-6;

struct TrainingSettings {
  Index batch;
  /// The gain of a round, for each row, below which the bound counts as level.
  double least_gain;
  Index most_rounds;
  bool moves_inducing;
};

class Training {
 public:
  /// It refers to the problem. With `tuning`, which may be null, it also moves the hyperparameters,
  /// and the problem must be posed at the start of that space.
  Training(const Problem& problem, const TuningProblem* tuning, const Inputs& inducing,
           const TrainingSettings& settings, const RandomStream& random);

  /// Returns an estimate of the bound during the round. If it is cancelled, the state stays whole.
  double run_round(const Context& context);

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] const SparseGaussian& q() const { return q_; }
  /// Returns the coordinates of the hyperparameters, if they are tuned.
  [[nodiscard]] const Vector& point() const { return point_; }

 private:
  /// Returns the rows' terms, less their share of the divergence.
  double step(std::span<const Index> rows);
  /// Takes Adam's step, and returns the inducing inputs and the prior after it.
  [[nodiscard]] InducingSet moved(const BatchGradient& gradient);

  const Problem& problem_;
  const TuningProblem* tuning_;
  RoundShape shape_;
  Schedule schedule_;
  RandomStream random_;

  SparseGaussian q_;
  Vector point_;
  std::vector<Vector> likelihood_values_;
  /// The full step in each feature of an inducing input. It is empty if they stay.
  Vector strides_;
  Adam for_point_;
  Adam for_inducing_;
  Index steps_ = 0;
  /// The number of rows that the sites stand for. It grows during the first pass.
  Index seen_ = 0;
};

}  // namespace gpclab::variational
