// Where the searches after the first one start. The evidence can peak at several length scales, and
// from one that is much too long a search only learns to turn the variance off.
#pragma once

#include "gpclab/model/length_scale_scan.hpp"
#include "gpclab/model/process.hpp"

namespace gpclab::tuners {

/// Some of a Process's hyperparameters, by their positions among all of them.
using Positions = std::vector<std::size_t>;

/// Where a search ended.
struct Optimum {
  Vector point;
  /// This is its log evidence, less featureless_log_evidence.
  double gain;
  /// Starts::residuals gives these.
  const Matrix& residuals;
};

/// A pattern in an optimum's residuals, on some level of the scan.
struct FinerStart {
  /// Where to search from, if that is worth while.
  std::optional<Vector> point{};
  /// See LengthScaleScan::scores.
  double score = 0;
};

class Starts {
 public:
  /// It refers to its arguments.
  Starts(const Process& process, const Dataset& train, const HyperparameterSpace& space);

  /// Whether any length scale is free, and has no start from the user.
  [[nodiscard]] bool may_shorten() const { return !left_to_data_.empty(); }

  /// What the posterior at a point leaves unexplained, with a column for each latent function.
  [[nodiscard]] Matrix residuals(const Posterior& posterior, const Vector& point) const;
  /// The same, from the weights of a posterior with sites.
  [[nodiscard]] Matrix residuals(const Matrix& weights) const;

  /// The start with those length scales shortened to a pattern that the optimum leaves unexplained.
  /// `gain_at` is a point's Optimum::gain, or -∞ if it has none.
  [[nodiscard]] FinerStart finer(const Optimum& optimum,
                                 const std::function<double(const Vector&)>& gain_at,
                                 const Context& context) const;

  /// Random starts, whose length scales are spread evenly over the scan.
  [[nodiscard]] std::vector<Vector> random(Index count, const Context& context) const;

 private:
  [[nodiscard]] std::vector<double> scores(const Positions& scales, const Matrix& residuals,
                                           const Context& context) const;
  [[nodiscard]] Vector start_on(Index level, const Positions& scales, const Vector& optimum) const;

  const Process& process_;
  const Dataset& train_;
  const HyperparameterSpace& space_;
  LengthScaleScan scan_;
  /// Each free length scale of the kernel, together with its copies for the other classes.
  std::vector<Positions> length_scales_;
  /// Those without a start from the user; if there are several, also all of them as one.
  std::vector<Positions> left_to_data_;
};

}  // namespace gpclab::tuners
