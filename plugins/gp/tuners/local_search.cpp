#include "local_search.hpp"

#include <fmt/format.h>

#include "gpclab/model/solver.hpp"
#include "mixed_precision.hpp"
#include "quasi_newton.hpp"

namespace gpclab::tuners {
namespace {

// An iterative method's gradient has an error of its own, so a line search can stall short of the
// tolerance. Within this factor of it, that is convergence as far as the method can tell.
constexpr double kStallAllowance = 50;

// An approximate gradient vanishes a little way from the peak, where gains below this are out of
// reach.
constexpr double kApproximateGain = 1e-4;

/// The log evidence and the log prior at a point. It keeps the search's trace and warm start. If
/// `mixed` is null, all is in double precision.
ObjectiveValue evaluate(LocalSearch& result, const TuningProblem& problem,
                        const SearchSettings& settings, const Vector& point, Vector* gradient,
                        MixedPrecision* mixed, const Context& context) {
  const HyperparameterSpace& space = problem.space;
  std::string warning;
  Context trial = trial_context(context);
  trial.on_warning = [&](const std::string& message) { warning = message; };
  const auto& [process, inference] = result.choices.value();
  const EvaluationRequest request{.wants_gradient = gradient != nullptr,
                                  .wants_predictions = false,
                                  .warm_start = result.warm_start ? &*result.warm_start : nullptr};
  const ParameterValues values = space.values(point);
  Evaluation at = mixed != nullptr
                      ? mixed->evaluate(process, *inference, values, request, trial)
                      : process.evaluate(*inference, problem.train, values, request, trial);
  if (!at.summary.log_evidence || (gradient != nullptr && !at.gradient)) {
    throw NumericalError(warning.empty() ? "the inference method gives no evidence" : warning);
  }
  if (at.summary.status != Status::converged && result.failures++ == 0) {
    result.first_failure = warning;
  }
  if (settings.warm_start && !at.warm_start.empty()) {
    result.warm_start = std::move(at.warm_start);
  }
  if (const auto sites =
          is_large_and_dense(problem) && at.posterior ? at.posterior->sites() : std::nullopt) {
    result.last_weights = {point, sites->weights};
  }
  result.approximate_gradient = at.approximate_gradient;
  if (gradient != nullptr) {
    *gradient = space.free_part(*at.gradient);
  }
  context.progress(fmt::format("tuning: log evidence {:.4f}", at.summary.log_evidence->value));
  result.trace.push_back(at.summary.log_evidence->value + space.log_prior(point, gradient));
  return {result.trace.back(),
          at.summary.log_evidence->std_error.value_or(
              at.approximate_gradient ? kApproximateGain : MixedPrecision::rounding(at.summary))};
}

/// The same, or nothing if inference fails.
std::optional<ObjectiveValue> try_point(LocalSearch& result, const TuningProblem& problem,
                                        const SearchSettings& settings, const Vector& point,
                                        Vector* gradient, MixedPrecision* mixed,
                                        const Context& context) {
  try {
    return evaluate(result, problem, settings, point, gradient, mixed, context);
  } catch (const NumericalError& error) {
    if (result.failures++ == 0) {
      result.first_failure = error.what();
    }
    return std::nullopt;
  }
}

/// Its objective refers to all the arguments but the start.
Search search_of(LocalSearch& result, const TuningProblem& problem, const SearchSettings& settings,
                 const Vector& start, const Context& context) {
  const auto objective = [&](const Vector& point, Vector* gradient) {
    return try_point(result, problem, settings, point, gradient, nullptr, context);
  };
  return {objective,
          start,
          problem.space.lower(),
          problem.space.upper(),
          problem.inference->has_gradient(),
          settings.tolerance,
          settings.max_evaluations};
}

}  // namespace

FixedChoices::FixedChoices(const TuningProblem& problem, const ParameterValues& values,
                           const Context& context)
    : process(problem.process), inference(problem.inference) {
  const std::vector<Prior> priors = process.priors(values);
  if (auto fixed = inference->with_fixed_choices(process.problem(priors, problem.train, values),
                                                 context.quiet())) {
    inference = std::move(fixed);
  }
  if (auto fixed = process.solver ? process.solver->with_fixed_choices(
                                        {priors[0], problem.train.inputs}, context.quiet())
                                  : nullptr) {
    process.solver = std::move(fixed);
  }
}

LocalSearch search_from(const TuningProblem& problem, const SearchSettings& settings,
                        const Vector& start, const Context& context, Matrix curvature,
                        std::vector<Secant> secants) {
  LocalSearch result{.curvature = std::move(curvature)};
  try {
    result.choices.emplace(problem, problem.space.values(start), context);
  } catch (const NumericalError& error) {
    return {.maximum = {.evaluations = 1}, .failures = 1, .first_failure = error.what()};
  }
  Search search = search_of(result, problem, settings, start, context);
  if (is_large_and_dense(problem)) {
    MixedPrecision mixed(problem);
    const auto objective = [&](const Vector& point, Vector& gradient, bool exact) {
      return try_point(result, problem, settings, point, &gradient, exact ? nullptr : &mixed,
                       context);
    };
    result.maximum = maximize_by_bfgs(search, objective, std::move(secants));
    if (result.maximum.stop != Maximum::Stop::stalled ||
        result.maximum.slope <= kStallAllowance * settings.tolerance) {
      return result;
    }
    search.start = result.maximum.position;
    search.max_evaluations -= result.maximum.evaluations;
  } else if (result.curvature.size() > 0) {
    result.maximum = maximize_nearby(search, result.curvature, settings.tolerance);
    if (result.maximum.stop != Maximum::Stop::stalled) {
      return result;
    }
    result.curvature = Matrix();
    search.start = result.maximum.position;
  }
  // An iterative solver leaves too few digits for a tiny gradient. At unit curvature, this one
  // leaves a gain of the tolerance.
  if (result.choices->process.solver != problem.process.solver) {
    search.tolerance = std::max(settings.tolerance, std::sqrt(2 * settings.tolerance));
  }
  const Index earlier = result.maximum.evaluations;
  result.maximum = maximize(search);
  result.maximum.evaluations += earlier;
  return result;
}

void add_curvature(LocalSearch& search, const TuningProblem& problem,
                   const SearchSettings& settings, const Context& context) {
  if (search.curvature.size() == 0) {
    search.curvature =
        curvature_at_start(search_of(search, problem, settings, search.maximum.position, context));
  }
}

Tuning outcome_of(const LocalSearch& search, const TuningProblem& problem,
                  const SearchSettings& settings) {
  const Maximum& best = search.maximum;
  const bool has_gradient = problem.inference->has_gradient();
  const auto outcome = [&](bool converged, const std::string& cause) {
    return Tuning{
        {{problem.space.values(best.position)}},
        converged,
        0,
        has_gradient ? fmt::format("{} (largest gradient {:.2g})", cause, best.slope) : cause,
        search.trace};
  };
  if (best.stop == Maximum::Stop::converged) {
    return outcome(true, "the evidence is level");
  }
  if (best.stop == Maximum::Stop::stalled && best.error > 0) {
    return outcome(true, search.approximate_gradient
                             ? "no step along the approximate gradient raises the evidence"
                             : "no step raises the evidence by more than its Monte Carlo error");
  }
  if (best.stop == Maximum::Stop::stalled) {
    return outcome(has_gradient && best.slope <= kStallAllowance * settings.tolerance,
                   "no step raises the evidence");
  }
  return outcome(false, fmt::format("max_evaluations ({}) was reached", settings.max_evaluations));
}

}  // namespace gpclab::tuners
