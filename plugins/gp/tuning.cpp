#include "tuning.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "gpclab/base/parallel.hpp"
#include "gpclab/numerics/optimize.hpp"

namespace gpclab::gp {
namespace {

// An iterative method's gradient has an error of its own, so a line search can stall short of the
// tolerance. Within this factor of it, that is convergence as far as the method can tell.
constexpr double kStallAllowance = 50;

// An approximate gradient vanishes a little way from the peak, where gains below this are out of
// reach.
constexpr double kRoughGain = 1e-4;

/// One search, from one start.
struct Climb {
  Maximum maximum{};
  Index failures = 0;
  std::string first_failure{};
  bool rough_gradient = false;
  std::vector<double> trace{};
};

Climb climb(const Process& process, const Dataset& train, const Space& space,
            const TuningSettings& settings, const Vector& start, const Context& context) {
  // Trial points are not results, so their warnings are dropped. All share one random stream, which
  // makes a sampler's estimate a smoother function of the hyperparameters.
  std::string warning;
  Context trial = context;
  trial.random = context.random.fork("tuning");
  trial.on_warning = [&](const std::string& message) { warning = message; };

  Climb result;
  std::optional<NamedArrays> warm_start;
  const auto evaluate = [&](const Vector& point, Vector* gradient) {
    Evaluation at = process.evaluate(*settings.inference, train, space.values(point),
                                     {.gradient = gradient != nullptr,
                                      .predictions = false,
                                      .warm_start = warm_start ? &*warm_start : nullptr},
                                     trial);
    if (!at.summary.log_evidence || (gradient != nullptr && !at.gradient)) {
      throw NumericalError(warning.empty() ? "the inference method gives no evidence" : warning);
    }
    if (at.summary.status != Status::converged && result.failures++ == 0) {
      result.first_failure = warning;
    }
    if (settings.warm_start && !at.warm_start.empty()) {
      warm_start = std::move(at.warm_start);
    }
    result.rough_gradient = at.rough_gradient;
    if (gradient != nullptr) {
      *gradient = space.free_part(*at.gradient);
    }
    context.progress(fmt::format("tuning: log evidence {:.4f}", at.summary.log_evidence->value));
    result.trace.push_back(at.summary.log_evidence->value + space.log_prior(point, gradient));
    return Height{result.trace.back(),
                  at.summary.log_evidence->std_error.value_or(at.rough_gradient ? kRoughGain : 0)};
  };
  const auto objective = [&](const Vector& point, Vector* gradient) -> std::optional<Height> {
    try {
      warning.clear();
      return evaluate(point, gradient);
    } catch (const NumericalError& error) {
      if (result.failures++ == 0) {
        result.first_failure = error.what();
      }
      return std::nullopt;
    }
  };
  result.maximum =
      maximize({objective, start, space.lower(), space.upper(), settings.inference->has_gradient(),
                settings.tolerance, settings.max_evaluations});
  return result;
}

Tuned conclude(const Climb& climb, const TuningSettings& settings) {
  const Maximum& best = climb.maximum;
  const bool has_gradient = settings.inference->has_gradient();
  const auto outcome = [&](bool converged, const std::string& cause) {
    return Tuned{
        best.position, converged, 0,
        has_gradient ? fmt::format("{} (largest gradient {:.2g})", cause, best.slope) : cause,
        climb.trace};
  };
  if (best.stop == Maximum::Stop::converged) {
    return outcome(true, "the evidence is level");
  }
  if (best.stop == Maximum::Stop::stalled && best.error > 0) {
    return outcome(true, climb.rough_gradient
                             ? "no step along the approximate gradient raises the evidence"
                             : "no step raises the evidence by more than its Monte Carlo error");
  }
  if (best.stop == Maximum::Stop::stalled) {
    return outcome(has_gradient && best.slope <= kStallAllowance * settings.tolerance,
                   "no step raises the evidence");
  }
  return outcome(false, fmt::format("max_evaluations ({}) was reached", settings.max_evaluations));
}

Tuned search(const Process& process, const Dataset& train, const Space& space,
             const Vector& first_start, const TuningSettings& settings, const Context& context) {
  std::vector<Climb> climbs(settings.restarts + 1);
  parallel_for(std::ssize(climbs), [&](Index k) {
    const Vector start =
        k == 0 ? first_start : space.random_start(context.random.fork("starts").fork(k));
    climbs[k] = climb(process, train, space, settings, start, context);
  });

  const Climb& best = *std::ranges::max_element(climbs, {}, [](const Climb& candidate) {
    return std::pair(candidate.maximum.stop != Maximum::Stop::undefined, candidate.maximum.value);
  });
  if (best.maximum.stop == Maximum::Stop::undefined) {
    throw NumericalError("tuning cannot start: " + best.first_failure);
  }
  Tuned tuned = conclude(best, settings);
  for (const Climb& each : climbs) {
    tuned.evaluations += each.maximum.evaluations;
  }
  if (!tuned.converged) {
    context.warn("tuning did not converge: " + tuned.reason);
  }
  if (best.failures > 0) {
    context.warn(
        fmt::format("inference failed or did not converge at {} of {} points tried in "
                    "tuning; at the first, {}",
                    best.failures, best.maximum.evaluations, best.first_failure));
  }
  if (const auto names = space.at_bounds(tuned.point); !names.empty()) {
    context.warn(fmt::format("tuning ended at a bound: {}", fmt::join(names, ", ")));
  }
  return tuned;
}

/// The first search only finds a start for the second, whose method may depend on that point.
Tuned search_twice(const Process& process, const Dataset& train, const Space& space,
                   const TuningSettings& first,
                   const std::function<std::shared_ptr<const Inference>(const Vector&)>& second,
                   const Context& context) {
  const Tuned near = search(process, train, space, space.start(), first, context.quiet());
  TuningSettings last = first;
  last.inference = second(near.point);
  last.restarts = 0;
  Tuned tuned = search(process, train, space, near.point, last, context);
  tuned.evaluations += near.evaluations;
  tuned.trace.insert(tuned.trace.begin(), near.trace.begin(), near.trace.end());
  return tuned;
}

}  // namespace

Tuned tune(const Process& process, const Dataset& train, const Space& space,
           const TuningSettings& settings, const Context& context) {
  TuningSettings first = settings;
  first.inference = settings.inference->approximation(*process.likelihood);
  if (first.inference && settings.inference->has_gradient()) {
    return search_twice(
        process, train, space, first, [&](const Vector&) { return settings.inference; }, context);
  }
  if (first.inference) {
    context.warn(
        "the hyperparameters were tuned on the evidence of the method's guide, since its own has "
        "no gradient");
    return tune(process, train, space, first, context);
  }

  // Choices that were made at the start are made again where the first search ends.
  const auto pinned_at = [&](const Vector& point) {
    const Values values = space.values(point);
    const std::vector<Prior> priors = process.priors(values);
    return settings.inference->pinned(process.problem(priors, train, values), context);
  };
  first.inference = pinned_at(space.start());
  return first.inference ? search_twice(process, train, space, first, pinned_at, context)
                         : search(process, train, space, space.start(), settings, context);
}

}  // namespace gpclab::gp
