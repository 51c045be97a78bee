#include "tuning.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "climb.hpp"
#include "gpclab/base/parallel.hpp"
#include "starts.hpp"

namespace gpclab::gp {
namespace {

// Searches that end closer than this in log evidence have found the same peak, or a plateau.
constexpr double kSamePeak = 0.01;

// The best of a ladder's rungs seldom gains more than this on targets that are pure noise, or
// scores higher on residuals that are.
constexpr double kChanceGain = 4;
constexpr double kChanceScore = 5;

constexpr int kMostFinerSearches = 3;

/// Several searches, of which the best is kept.
struct Searches {
  /// Whether the other one is better, by that margin.
  bool take(Climb other, double margin = 0) {
    evaluations += other.maximum.evaluations;
    const bool better = other.maximum.stop != Maximum::Stop::undefined &&
                        (best.maximum.stop == Maximum::Stop::undefined ||
                         other.maximum.value > best.maximum.value + margin);
    if (better) {
      best = std::move(other);
    }
    return better;
  }

  Climb best{};
  Index evaluations = best.maximum.evaluations;
  /// Whether the first search was beaten.
  bool moved = false;
  /// The score of a pattern in the residuals that no search could use.
  double unexplained = 0;
};

/// Searches from the start, and then from shorter length scales while the residuals call for them.
Searches descend_ladder(const Process& process, const Dataset& train, const Space& space,
                        const Starts& starts, const TuningSettings& settings,
                        const Context& context) {
  Searches all{climb(process, train, space, settings, space.start(), context)};
  if (!starts.may_shorten() || all.best.maximum.stop == Maximum::Stop::undefined) {
    return all;
  }
  const Context trial = trial_context(context);
  const double featureless = featureless_log_evidence(train.targets);
  const auto gain_at = [&](const Vector& point) {
    ++all.evaluations;
    const Values values = space.values(point);
    try {
      const auto inference = pinned_at(process, train, settings.inference, values, context);
      const Evaluation at =
          process.evaluate(*inference, train, values, {.predictions = false}, trial);
      if (at.summary.log_evidence) {
        return at.summary.log_evidence->value - featureless;
      }
    } catch (const NumericalError&) {  // NOLINT(bugprone-empty-catch): it has no evidence
    }
    return -std::numeric_limits<double>::infinity();
  };
  const auto finer_than = [&](const Climb& last) -> FinerStart {
    ++all.evaluations;
    const Maximum& top = last.maximum;
    try {
      auto posterior =
          process
              .evaluate(*last.inference, train, space.values(top.position),
                        {.warm_start = last.warm_start ? &*last.warm_start : nullptr}, trial)
              .posterior;
      if (!posterior) {
        return {};
      }
      const Matrix residuals = starts.residuals(*posterior, top.position);
      posterior.reset();  // it may be as large as the evaluations to come
      return starts.finer(
          {top.position, top.value - space.log_prior(top.position, nullptr) - featureless,
           residuals},
          gain_at, context);
    } catch (const NumericalError&) {
      return {};
    }
  };

  for (int count = 0; count < kMostFinerSearches; ++count) {
    const FinerStart next = finer_than(all.best);
    if (!next.point || !all.take(climb(process, train, space, settings, *next.point, context),
                                 kSamePeak + all.best.maximum.error)) {
      all.unexplained = next.score;
      break;
    }
    all.moved = true;
  }
  return all;
}

/// The best of the ladder's searches and of the restarts.
Searches explore(const Process& process, const Dataset& train, const Space& space,
                 const TuningSettings& settings, const Context& context) {
  const Starts starts(process, train, space);
  const std::vector<Vector> points = starts.random(settings.restarts, context);
  Searches all;
  std::vector<Climb> restarts(points.size());
  parallel_for(settings.restarts + 1, [&](Index k) {
    if (k == 0) {
      all = descend_ladder(process, train, space, starts, settings, context);
    } else {
      restarts[k - 1] = climb(process, train, space, settings, points[k - 1], context);
      restarts[k - 1].warm_start.reset();
    }
  });
  const double before = all.best.maximum.value;
  for (Climb& restart : restarts) {
    all.take(std::move(restart));
  }
  all.moved = all.moved || all.best.maximum.value > before + kSamePeak;
  return all;
}

void require_started(const Climb& climb) {
  if (climb.maximum.stop == Maximum::Stop::undefined) {
    throw NumericalError("tuning cannot start: " + climb.first_failure);
  }
}

/// Trying many length scales can find a pattern in noise, or one that the model cannot follow.
void warn_of_small_gain(const Searches& all, const Dataset& train, const Space& space,
                        const Context& context) {
  const Maximum& top = all.best.maximum;
  const double gain =
      top.value - space.log_prior(top.position, nullptr) - featureless_log_evidence(train.targets);
  if (gain < kChanceGain && all.unexplained > kChanceScore) {
    context.warn(
        "nearby rows have similar targets, but the model could not fit them at a length scale that "
        "short; give it more inducing inputs, more memory or wider bounds");
  } else if (gain < kChanceGain && all.moved) {
    context.warn(fmt::format(
        "the best of several starts gains only {:.1f} in log evidence over a model without "
        "features, as chance may: the model finds nothing in the features",
        std::max(gain, 0.0)));
  }
}

void warn_of_search(const Climb& last, const Tuned& tuned, const Space& space,
                    const Context& context) {
  if (!tuned.converged) {
    context.warn("tuning did not converge: " + tuned.reason);
  }
  if (last.failures > 0) {
    context.warn(
        fmt::format("inference failed or did not converge at {} of {} points tried in "
                    "tuning; at the first, {}",
                    last.failures, last.maximum.evaluations, last.first_failure));
  }
  if (const auto names = space.at_bounds(tuned.point); !names.empty()) {
    context.warn(fmt::format("tuning ended at a bound: {}", fmt::join(names, ", ")));
  }
}

}  // namespace

Tuned tune(const Process& process, const Dataset& train, const Space& space,
           const TuningSettings& settings, const Context& context) {
  TuningSettings first = settings;
  if (const auto guide = settings.inference->approximation(*process.likelihood)) {
    first.inference = guide;
    if (!settings.inference->has_gradient()) {
      context.warn(
          "the hyperparameters were tuned on the evidence of the method's guide, since its own has "
          "no gradient");
      return tune(process, train, space, first, context);
    }
  }
  const Searches all = explore(process, train, space, first, context);
  require_started(all.best);

  // A guide, or choices that were made at a start, only lead to the start of one more search.
  std::optional<Climb> refined;
  if (all.best.inference != settings.inference) {
    refined = climb(process, train, space, settings, all.best.maximum.position, context);
    require_started(*refined);
  }
  const Climb& last = refined ? *refined : all.best;
  Tuned tuned = conclude(last, settings);
  tuned.evaluations = all.evaluations;
  if (refined) {
    tuned.evaluations += refined->maximum.evaluations;
    tuned.trace.insert(tuned.trace.begin(), all.best.trace.begin(), all.best.trace.end());
  }
  warn_of_search(last, tuned, space, context);
  warn_of_small_gain(all, train, space, context);
  return tuned;
}

}  // namespace gpclab::gp
