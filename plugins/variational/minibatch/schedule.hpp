// The sizes of the steps of minibatch training, and when it ends.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "gpclab/base/parallel.hpp"

namespace gpclab::variational {

/// The usual gain of a round, for each row, below which the bound counts as level.
inline constexpr double kUsualLeastGain = 1e-3;

/// A pass visits every row once, in batches of nearly equal size. A round is the fewest passes
/// that have enough steps to show a gain of `least_gain` for each row above their noise.
struct RoundShape {
  RoundShape(Index rows, Index batch, double least_gain)
      : batches(block_count(rows, batch)), passes(block_count(least_steps(least_gain), batches)) {}

  static Index least_steps(double least_gain) {
    return std::lround(12 * std::clamp(std::sqrt(kUsualLeastGain / least_gain), 1.0, 100.0));
  }

  Index batches;
  Index passes;
};

/// A stage ends when a round gains too little, and the next has smaller steps. Most of what that
/// stage gains is the noise that it removes. So after three stages, training has converged as soon
/// as a whole stage gains little.
class Schedule {
 public:
  /// A gain below `least_gain` is too little. The last two of `most_rounds` take smaller steps in
  /// any case, so that a fit which is cut short is not a noisy one.
  Schedule(RoundShape shape, Index functions, double least_gain, Index most_rounds)
      : batches_(static_cast<double>(shape.batches)),
        // The shared precision is the mean over D functions, so one of them may have D times it.
        largest_rate_(std::min(0.5, 1.5 / static_cast<double>(functions))),
        least_gain_(least_gain),
        most_rounds_(most_rounds) {}

  /// The share of the way that the sites move, after that many steps. At first they forget their
  /// start quickly, and later they remember about one pass.
  [[nodiscard]] double natural_rate(Index steps) const {
    const double early = 3 / static_cast<double>(steps + 3);
    return damping() * std::min(largest_rate_, std::max(early, 1 / batches_));
  }

  /// The factor on Adam's steps. They must not outrun the memory of the sites.
  [[nodiscard]] double adam_rate(Index steps) const {
    constexpr double kBriskRate = 0.05;
    return damping() * std::min(1.0, std::sqrt(natural_rate(steps) / damping() / kBriskRate));
  }

  /// Takes the estimate of the bound over the round that has ended.
  void end_round(double bound) {
    if (bound - last_bound_ < least_gain_) {
      has_converged_ = ++stages_ >= kLeastStages && bound - stage_start_ < kStageGain * least_gain_;
      stage_start_ = bound;
    }
    last_bound_ = bound;
    ++rounds_;
  }

  [[nodiscard]] Index rounds() const { return rounds_; }
  [[nodiscard]] bool has_converged() const { return has_converged_; }
  [[nodiscard]] bool has_ended() const { return has_converged() || rounds_ >= most_rounds_; }

 private:
  static constexpr Index kLeastStages = 3;
  static constexpr double kStageGain = 10;
  static constexpr double kShrinkage = 0.35;

  [[nodiscard]] double damping() const {
    const Index forced = std::min(rounds_, kLeastStages - (most_rounds_ - rounds_));
    return std::pow(kShrinkage, static_cast<double>(std::max(stages_, forced)));
  }

  double batches_;
  double largest_rate_;
  double least_gain_;
  Index most_rounds_;

  Index rounds_ = 0;
  Index stages_ = 0;
  bool has_converged_ = false;
  double stage_start_ = 0;
  double last_bound_ = -std::numeric_limits<double>::infinity();
};

}  // namespace gpclab::variational
