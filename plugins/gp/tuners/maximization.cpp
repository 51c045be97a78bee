#include "maximization.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "featureless.hpp"
#include "gpclab/base/parallel.hpp"
#include "local_search.hpp"
#include "mixed_precision.hpp"
#include "starts.hpp"
#include "subset.hpp"
#include "subset_start.hpp"

namespace gpclab::tuners {
namespace {

// Searches that end closer than this in log evidence have found the same peak, or a plateau.
constexpr double kSamePeak = 0.01;

// The best of a scan's levels seldom gains more than this on targets that are pure noise, or
// scores higher on residuals that are.
constexpr double kChanceGain = 4;
constexpr double kChanceScore = 5;

constexpr int kMostFinerSearches = 3;

/// Several searches, of which the best is kept.
struct Searches {
  /// Keeps the other search if it is better by that margin, and says whether it is.
  bool take(LocalSearch other, double margin = 0) {
    evaluations += other.maximum.evaluations;
    const bool better = other.maximum.stop != Maximum::Stop::undefined &&
                        (best.maximum.stop == Maximum::Stop::undefined ||
                         other.maximum.value > best.maximum.value + margin);
    if (better) {
      best = std::move(other);
    }
    return better;
  }

  LocalSearch best{};
  Index evaluations = best.maximum.evaluations;
  /// Whether the first search was beaten.
  bool moved = false;
  /// The score of a pattern in the residuals that no search could use.
  double unexplained = 0;
};

Searches search_all(const TuningProblem& problem, const SearchSettings& settings,
                    const Context& context);

/// The log evidence where a search ended, less that of a model without features.
double gain_of(const Maximum& top, const TuningProblem& problem) {
  return top.value - problem.space.log_prior(top.position, nullptr) -
         featureless_log_evidence(*problem.process.likelihood, problem.train);
}

/// Under a solver for many rows, or on a large dense problem, a subset finds the peak and its
/// curvature, and all the rows then need only a few steps. A subset that finds no clear pattern is
/// of no use.
// NOLINTNEXTLINE(misc-no-recursion): the subset starts from a subset of its own.
LocalSearch first_search(const TuningProblem& problem, const SearchSettings& settings,
                         const Context& context) {
  constexpr Index kFewestRows = 1500;
  constexpr Index kRatio = 6;
  constexpr double kClearGain = 20;
  // More rows in the same region tell less than as many in a new one would.
  constexpr double kCurvatureGrowth = 4;
  // A start that was given may lie on a peak that fewer rows do not show.
  const bool may_move = problem.space.start() == problem.space.typical();
  if (may_move && is_large_and_dense(problem)) {
    InformedStart start = start_from_subset(problem, settings.max_evaluations, context);
    LocalSearch found =
        search_from(problem, settings, start.point, context, {}, std::move(start.secants));
    if (found.maximum.stop != Maximum::Stop::undefined || start.point == problem.space.start()) {
      return found;
    }
  }
  const Index count = problem.train.size() / kRatio;
  if (may_move && problem.process.solver && problem.inference->has_gradient() &&
      count >= kFewestRows) {
    Process process = problem.process;
    Index done = 0;
    // The budget counts its evaluations by their rows. As they have not converged on all the rows,
    // any that has is better.
    process.on_evaluation = [&](const ParameterValues& values, const Summary& summary) {
      if (++done % kRatio == 0 && problem.process.on_evaluation) {
        problem.process.on_evaluation(values, {Status::not_converged, summary.log_evidence});
      }
    };
    const Dataset some = problem.train.select(spread_and_clumped_rows(problem.train.inputs, count));
    const TuningProblem part{process, some, problem.space, problem.inference};
    const SearchSettings roughly{0, std::max(settings.tolerance, 0.05), settings.max_evaluations,
                                 settings.warm_start};
    Context inner = context.quiet();
    inner.on_progress = [&](const std::string& /*message*/) {
      context.progress(fmt::format("tuning on {} of the rows", some.size()));
    };
    LocalSearch start = search_all(part, roughly, inner).best;
    if (start.maximum.stop != Maximum::Stop::undefined &&
        gain_of(start.maximum, part) > kClearGain) {
      add_curvature(start, part, roughly, inner);
      start.choices.reset();
      LocalSearch found = search_from(problem, settings, start.maximum.position, context,
                                      kCurvatureGrowth * start.curvature);
      if (found.maximum.stop != Maximum::Stop::undefined) {
        return found;
      }
    }
  }
  return search_from(problem, settings, problem.space.start(), context);
}

/// Searches from the start, and then from shorter length scales while the residuals call for them.
Searches search_finer_scales(const TuningProblem& problem, const Starts& starts,
                             const SearchSettings& settings, const Context& context) {
  const HyperparameterSpace& space = problem.space;
  Searches all{first_search(problem, settings, context)};
  if (!starts.may_shorten() || all.best.maximum.stop == Maximum::Stop::undefined) {
    return all;
  }
  const Context trial = trial_context(context);
  const double featureless = featureless_log_evidence(*problem.process.likelihood, problem.train);
  MixedPrecision mixed(problem);
  const auto gain_at = [&](const Vector& point) {
    ++all.evaluations;
    const ParameterValues values = space.values(point);
    try {
      const FixedChoices fixed(problem, values, context);
      const Evaluation at = mixed.evaluate(fixed.process, *fixed.inference, values,
                                           {.wants_predictions = false}, trial);
      if (at.summary.log_evidence) {
        return at.summary.log_evidence->value - featureless;
      }
    } catch (const NumericalError&) {  // NOLINT(bugprone-empty-catch): it has no evidence
    }
    return -std::numeric_limits<double>::infinity();
  };
  const auto residuals_at = [&](const LocalSearch& last) -> Matrix {
    const Vector& top = last.maximum.position;
    if (last.last_weights &&
        (last.last_weights->first - top).lpNorm<Eigen::Infinity>() <= kLongestLastStep) {
      return starts.residuals(last.last_weights->second);
    }
    ++all.evaluations;
    const auto posterior =
        last.choices->process
            .evaluate(*last.choices->inference, problem.train, space.values(top),
                      {.warm_start = last.warm_start ? &*last.warm_start : nullptr}, trial)
            .posterior;
    return posterior ? starts.residuals(*posterior, top) : Matrix();
  };
  const auto finer_than = [&](const LocalSearch& last) -> FinerStart {
    const Maximum& top = last.maximum;
    try {
      const Matrix residuals = residuals_at(last);
      if (residuals.size() == 0) {
        return {};
      }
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
    if (!next.point || !all.take(search_from(problem, settings, *next.point, context),
                                 kSamePeak + all.best.maximum.error)) {
      all.unexplained = next.score;
      break;
    }
    all.moved = true;
  }
  return all;
}

/// The best of the scan's searches and of the restarts.
Searches search_all(const TuningProblem& problem, const SearchSettings& settings,
                    const Context& context) {
  const Starts starts(problem.process, problem.train, problem.space);
  const std::vector<Vector> points = starts.random(settings.restarts, context);
  Searches all;
  std::vector<LocalSearch> restarts(points.size());
  const auto search = [&](Index k) {
    if (k == 0) {
      all = search_finer_scales(problem, starts, settings, context);
    } else {
      restarts[k - 1] = search_from(problem, settings, points[k - 1], context);
      restarts[k - 1].warm_start.reset();
    }
  };
  if (problem.max_evaluations == std::numeric_limits<Index>::max()) {
    parallel_for(settings.restarts + 1, search);
  } else {  // A budget must run out at the same evaluation on any number of threads.
    for (Index k = 0; k <= settings.restarts; ++k) {
      search(k);
    }
  }
  const double before = all.best.maximum.value;
  for (LocalSearch& restart : restarts) {
    all.take(std::move(restart));
  }
  all.moved = all.moved || all.best.maximum.value > before + kSamePeak;
  return all;
}

void require_started(const LocalSearch& search) {
  if (search.maximum.stop == Maximum::Stop::undefined) {
    throw NumericalError("tuning cannot start: " + search.first_failure);
  }
}

/// Trying many length scales can find a pattern in noise, or one that the model cannot follow.
void warn_of_small_gain(const Searches& all, const TuningProblem& problem, const Context& context) {
  const double gain = gain_of(all.best.maximum, problem);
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

/// Describes each coordinate that is at a bound, as in "kernel.variance (upper, 1e+05)".
std::vector<std::string> at_bounds(const HyperparameterSpace& space, const Vector& point) {
  std::vector<std::string> found;
  for (Index j = 0; j < space.dimension(); ++j) {
    const HyperparameterSpace::Axis& axis = space.axes()[j];
    const Hyperparameter& own = space.hyperparameters()[axis.hyperparameter];
    const bool at_upper = axis.upper - point[j] < 1e-6;
    if (at_upper || point[j] - axis.lower < 1e-6) {
      found.push_back(fmt::format(
          "{}{} ({}, {:.3g})", own.path, own.is_list ? fmt::format("[{}]", axis.entry) : "",
          at_upper ? "upper" : "lower", space.values(point)[axis.hyperparameter][axis.entry]));
    }
  }
  return found;
}

void warn_of_search(const LocalSearch& last, const Tuning& tuned, const HyperparameterSpace& space,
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
  if (const auto names = at_bounds(space, last.maximum.position); !names.empty()) {
    context.warn(fmt::format("tuning ended at a bound: {}", fmt::join(names, ", ")));
  }
}

/// Leaves the search to a method that tunes while it fits.
Tuning tune_jointly(const JointTuning& method, const TuningProblem& problem,
                    const SearchSettings& settings, const Context& context) {
  if (settings.restarts > 0) {
    context.warn("this inference method tunes while it fits, so there are no restarts");
  }
  const Tuning tuned = method.tune(problem, context);
  const HyperparameterSpace& space = problem.space;
  LocalSearch search;
  search.maximum.position = space.starting_at(space.named(tuned.points.at(0).values)).start();
  warn_of_search(search, tuned, space, context);
  return tuned;
}

}  // namespace

Tuning maximize_evidence(const TuningProblem& problem, const SearchSettings& settings,
                         const Context& context) {
  if (const auto* const method = problem.inference->as<JointTuning>()) {
    return tune_jointly(*method, problem, settings, context);
  }
  TuningProblem first = problem;
  if (const auto guide = problem.inference->approximation(*problem.process.likelihood)) {
    first.inference = guide;
    if (!problem.inference->has_gradient()) {
      context.warn(
          "the hyperparameters were tuned on the evidence of the method's guide, since its own has "
          "no gradient");
      return maximize_evidence(first, settings, context);
    }
  }
  const Searches all = search_all(first, settings, context);
  require_started(all.best);

  // A guide, or choices that were made at a start, only lead to the start of one more search.
  // A search that has kept its curvature started near its end, so its choices still hold.
  std::optional<LocalSearch> refined;
  if (first.inference != problem.inference ||
      (all.best.choices->differ_from(problem) && all.best.curvature.size() == 0)) {
    refined = search_from(problem, settings, all.best.maximum.position, context);
    require_started(*refined);
  }
  const LocalSearch& last = refined ? *refined : all.best;
  Tuning tuned = outcome_of(last, problem, settings);
  tuned.evaluations = all.evaluations;
  if (refined) {
    tuned.evaluations += refined->maximum.evaluations;
    tuned.trace.insert(tuned.trace.begin(), all.best.trace.begin(), all.best.trace.end());
  }
  warn_of_search(last, tuned, problem.space, context);
  warn_of_small_gain(all, problem, context);
  return tuned;
}

}  // namespace gpclab::tuners
