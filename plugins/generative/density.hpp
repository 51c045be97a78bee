// Generative models with a hidden variable h, fitted by expectation maximisation.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "gpclab/base/context.hpp"
#include "gpclab/base/parallel.hpp"
#include "gpclab/data/inputs.hpp"

namespace gpclab::generative {

/// Rows of features, or strings; a model reads only its own kind.
struct Items {
  MatrixView features;
  std::span<const std::string> strings;
};

class Density {
 public:
  virtual ~Density() = default;

  /// log Σ_h p(x | h) p(z | h) p(h), for each pair.
  [[nodiscard]] virtual Matrix log_overlaps(const Items& rows, const Items& columns) const = 0;
  /// The same for each item with itself.
  [[nodiscard]] virtual Vector log_self_overlaps(const Items& items) const = 0;
  /// The gradient of log p(x) in the model's unconstrained parameters, a row for each item.
  [[nodiscard]] virtual Matrix scores(const Items& items) const = 0;
};

/// The likeliest of a few runs of EM, since each finds only a local maximum. `start` makes a model
/// from a random stream, and `step` improves one and returns the mean log likelihood that it had
/// before.
auto expectation_maximization(const auto& start, const auto& step, const RandomStream& random,
                              const Context& context) {
  constexpr Index kStarts = 4;
  constexpr int kMostSteps = 1000;
  struct Run {
    std::optional<decltype(start(random))> model{};
    double likelihood = -std::numeric_limits<double>::infinity();
    bool level = false;
  };
  std::vector<Run> runs(kStarts);
  parallel_for(kStarts, [&](Index k) {
    Run& run = runs[k];
    run.model = start(random.fork(k));
    for (int steps = 0; steps < kMostSteps && !run.level; ++steps) {
      context.checkpoint();
      const double now = step(*run.model);
      run.level = std::abs(now - std::exchange(run.likelihood, now)) < 1e-5;
    }
  });
  const Run& best = *std::max_element(runs.begin(), runs.end(), [](const Run& a, const Run& b) {
    return a.likelihood < b.likelihood;
  });
  if (!best.level) {
    context.warn("the kernel's generative model was still changing after 1000 steps of its fit");
  }
  return *best.model;
}

}  // namespace gpclab::generative
