// Where the searches after the first one start. The evidence can peak at several length scales, and
// from one that is much too long a search only learns to turn the variance off.
#pragma once

#include "gpclab/model/ladder.hpp"
#include "space.hpp"

namespace gpclab::gp {

/// The log evidence of a model without features: the classes' frequencies, or one Gaussian for each
/// real target.
double featureless_log_evidence(const Targets& targets);

/// Where a search ended.
struct Optimum {
  Vector point;
  /// Its log evidence, less featureless_log_evidence.
  double gain;
  /// From Starts::residuals.
  const Matrix& residuals;
};

/// A pattern in an optimum's residuals, on some rung of the ladder.
struct FinerStart {
  /// Where to search from, if that is worth while.
  std::optional<Vector> point{};
  /// See LengthScaleLadder::scores.
  double score = 0;
};

class Starts {
 public:
  /// It refers to its arguments.
  Starts(const Process& process, const Dataset& train, const Space& space);

  /// Whether any length scale is free, and has no start from the user.
  [[nodiscard]] bool may_shorten() const { return !left_to_data_.empty(); }

  /// What the posterior at a point leaves unexplained, with a column for each latent function.
  [[nodiscard]] Matrix residuals(const Posterior& posterior, const Vector& point) const;

  /// The start with those length scales shortened to a pattern that the optimum leaves unexplained.
  /// `gain_at` is a point's Optimum::gain, or -∞ if it has none.
  [[nodiscard]] FinerStart finer(const Optimum& optimum,
                                 const std::function<double(const Vector&)>& gain_at,
                                 const Context& context) const;

  /// Random starts, whose length scales are spread evenly over the ladder.
  [[nodiscard]] std::vector<Vector> random(Index count, const Context& context) const;

 private:
  [[nodiscard]] std::vector<double> scores(const Positions& scales, const Matrix& residuals,
                                           const Context& context) const;
  [[nodiscard]] Vector start_on(Index rung, const Positions& scales, const Vector& optimum) const;

  const Process& process_;
  const Dataset& train_;
  const Space& space_;
  LengthScaleLadder ladder_;
  /// Each free length scale of the kernel, together with its copies for the other classes.
  std::vector<Positions> length_scales_;
  /// Those without a start from the user; if there are several, also all of them as one.
  std::vector<Positions> left_to_data_;
};

}  // namespace gpclab::gp
