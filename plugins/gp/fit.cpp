#include "fit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "budget.hpp"
#include "calibration.hpp"
#include "defaults.hpp"
#include "form.hpp"
#include "gpclab/base/messages.hpp"
#include "gpclab/base/parallel.hpp"
#include "gpclab/base/stopwatch.hpp"
#include "gpclab/model/covariance.hpp"
#include "gpclab/model/model_average.hpp"
#include "model.hpp"
#include "residuals.hpp"
#include "warnings.hpp"

namespace gpclab::gp {
namespace {

/// For each list of length scales, a table of every feature's standard deviation over its own
/// length scale, with the largest first.
std::vector<Table> relevances(const HyperparameterSpace& space, const ParameterValues& values,
                              const Inputs& train) {
  const Vector sd = column_moments(train.features()).sd;
  const std::vector<std::string>& names = train.feature_names();
  std::vector<Table> tables;
  for (std::size_t k = 0; k < values.size(); ++k) {
    Table table{"relevance by " + space.hyperparameters()[k].path};
    for (Index i = 0; const std::string& feature : space.typical_values()[k].features) {
      if (const Index column = std::ranges::find(names, feature) - names.begin();
          column < sd.size()) {
        table.entries.emplace_back(feature, sd[column] / values[k][i]);
      }
      ++i;
    }
    std::ranges::stable_sort(table.entries, std::greater(),
                             &std::pair<std::string, double>::second);
    if (!table.entries.empty()) {
      tables.push_back(std::move(table));
    }
  }
  return tables;
}

/// Runs the tuner, checks its points, and puts the one with the largest weight first.
Tuning tune(const Tuner& tuner, const Setup& setup, const HyperparameterSpace& space,
            const FitRequest& request, const Context& context) {
  const ParameterValues start = space.values(space.start());
  if (space.dimension() == 0) {
    return {{{start}}};
  }
  if (request.source != nullptr && !tuner.source()) {
    return {{{space.inherit(request.source->hyperparameters)}}};
  }
  Tuning tuning = tune_within_budget(tuner, setup, space, request, context);
  const auto is_valid = [&](const WeightedPoint& point) {
    return point.weight > 0 && std::isfinite(point.weight) && point.run >= 0 &&
           point.run < tuning.runs &&
           std::ranges::equal(point.values, start, [](const Vector& own, const Vector& usual) {
             return own.size() == usual.size() && own.allFinite();
           });
  };
  if (tuning.points.empty() || !std::ranges::all_of(tuning.points, is_valid)) {
    throw NumericalError(
        "the tuner must return one or more points, each with a positive weight and with finite "
        "values for all the hyperparameters");
  }
  std::ranges::stable_sort(tuning.points, std::greater(), &WeightedPoint::weight);
  return tuning;
}

/// The space, with its start moved to the hyperparameters of an earlier fit if there is one.
HyperparameterSpace space_for(const Setup& setup, const Summary* start, const Context& context) {
  HyperparameterSpace space(setup.process, setup.train);
  if (start == nullptr) {
    return space;
  }
  std::vector<std::string> missing;
  for (const Hyperparameter& own : space.hyperparameters()) {
    const auto found = std::ranges::find(start->hyperparameters, own.path, &NamedValue::path);
    if (!own.fixed &&
        (found == start->hyperparameters.end() || found->value.size() != own.value.size())) {
      missing.push_back(own.path);
    }
  }
  if (!missing.empty()) {
    context.warn("the earlier model has no such values, so these start from the data: " +
                 list_names(missing, 8));
  }
  return space.starting_at(start->hyperparameters);
}

/// The evidence becomes a density over the targets in their own units.
Evidence in_own_units(Evidence evidence, const Setup& setup) {
  evidence.value -=
      setup.train.targets.total_weight() * setup.preprocessor.target_units().array().log().sum();
  return evidence;
}

/// Each sampled point has a stream of its own, so that the errors at the points are independent.
Context context_of_point(Context context, Index runs, Index k) {
  if (runs > 1) {
    context.random = context.random.fork("points").fork(k);
  }
  return context;
}

Evaluation infer_at(const ParameterValues& values, const Inference& inference, const Setup& setup,
                    const HyperparameterSpace& space, const EvaluationRequest& request,
                    const Context& context) {
  Evaluation result = setup.process.evaluate(inference, setup.train, values, request, context);
  Summary& summary = result.summary;
  summary.form = model_form(setup.options);
  summary.hyperparameters = space.named(values);
  summary.gradient = space.named(result.gradient.value_or(ParameterValues()));
  summary.gradient_std_error = space.named(result.gradient_std_error);
  if (summary.log_evidence) {
    summary.log_evidence = in_own_units(*summary.log_evidence, setup);
  }
  if (setup.calibrates() && result.posterior) {
    if (const auto factor = calibration_factor(*result.posterior, setup, values)) {
      summary.diagnostics[kCalibrationDiagnostic] = *factor;
    } else {
      context.warn("this method has no leave-one-out estimates, so the model is not calibrated");
    }
  }
  return result;
}

/// Inference at each of a tuner's points. The first has the largest weight, and gives its own
/// warnings. A single point starts cold, so that the reported values alone reproduce the result.
/// The exception is a method that was tuned while it fitted, which goes on from that fit.
std::vector<Evaluation> infer_at_points(const Tuning& tuning, const Setup& setup,
                                        const HyperparameterSpace& space, const FitRequest& request,
                                        const Context& context) {
  const Index count = std::ssize(tuning.points);
  const auto lighter = tuning.runs > 1 ? setup.inference->for_average_of(count) : nullptr;
  std::vector<Evaluation> results(count);
  std::vector<std::string> warnings(count);
  const auto infer = [&](Index k) {
    const WeightedPoint& point = tuning.points[k];
    const bool is_warm = (count > 1 || setup.inference->as<JointTuning>() != nullptr) &&
                         setup.inference == setup.tuning_inference && !point.warm_start.empty();
    Context own = context_of_point(context, tuning.runs, k);
    if (k > 0) {
      own.on_warning = [&](const std::string& message) { warnings[k] = message; };
    }
    results[k] =
        infer_at(point.values, lighter ? *lighter : *setup.inference, setup, space,
                 {request.wants_gradient && k == 0 && !tuning.posterior, request.wants_predictions,
                  is_warm ? &point.warm_start : nullptr, k == 0},
                 own);
  };
  infer(0);
  parallel_for(count - 1, [&](Index k) { infer(k + 1); });
  if (const auto first = std::ranges::find_if_not(warnings, &std::string::empty);
      first != warnings.end()) {
    context.warn(
        fmt::format("inference warned at {} of the {} points of the mixture; at the first, {}",
                    count - std::ranges::count(warnings, ""), count, *first));
  }
  return results;
}

void add_tuning(Summary& summary, const Tuning& tuning, double seconds) {
  summary.tuning = tuning.reason;
  summary.trace = tuning.trace;
  summary.status = tuning.converged ? summary.status : Status::not_converged;
  if (tuning.evaluations > 0) {
    summary.tuning_seconds = seconds;
    summary.diagnostics["tuning_evaluations"] = static_cast<double>(tuning.evaluations);
  }
}

/// A mixture is not the posterior at its reported hyperparameters, so its form differs too.
void add_mixture(Summary& summary, const Tuning& tuning, const Vector& weights) {
  summary.form = mixture_form(summary.form, weights);
  summary.diagnostics[kPointsDiagnostic] = static_cast<double>(weights.size());
  if (!tuning.posterior) {
    summary.tuning = fmt::format(
        "{}; the model mixes {} points, and these values are those with the largest weight, {:.2g}",
        summary.tuning.empty() ? "the tuner was done" : summary.tuning, weights.size(), weights[0]);
  }
}

void add_posterior(Summary& summary, const HyperparameterPosterior& posterior, const Setup& setup,
                   const HyperparameterSpace& space) {
  summary.log_evidence = in_own_units(posterior.log_evidence, setup);
  summary.hyperparameters = space.named(posterior.median);
  summary.hyperparameter_lower = space.named(posterior.lower);
  summary.hyperparameter_upper = space.named(posterior.upper);
  summary.diagnostics.insert(posterior.diagnostics.begin(), posterior.diagnostics.end());
}

/// The mixture has not converged if points with over a twentieth of the weight have not.
std::unique_ptr<Model> mixture_at(const Tuning& tuning, const std::vector<Evaluation>& results,
                                  const Setup& setup, const Targets& train, Summary summary) {
  std::vector<std::shared_ptr<const Model>> components;
  AverageWeights weights{.values = Vector(results.size()), .runs = tuning.runs};
  double unconverged = 0;
  for (Index k = 0; const WeightedPoint& point : tuning.points) {
    const Evaluation& result = results[k];
    weights.values[k++] = point.weight;
    weights.run.push_back(point.run);
    unconverged += result.summary.status == Status::converged ? 0 : point.weight;
    components.push_back(
        std::make_shared<GpModel>(setup, point.values, result.posterior, result.summary));
  }
  if (unconverged > weights.values.sum() / 20) {
    summary.status = Status::not_converged;
  }
  weights.values /= weights.values.sum();
  add_mixture(summary, tuning, weights.values);
  return average_of(std::move(components), std::move(weights), train, std::move(summary));
}

std::unique_ptr<GpModel> restore_point(const Inference& inference, const Setup& setup,
                                       const HyperparameterSpace& space, const SavedFit& saved,
                                       const Context& context) {
  const Process& process = setup.process;
  const ParameterValues values = space.inherit(saved.summary.hyperparameters);
  const std::vector<Prior> priors = process.priors(values);
  auto posterior =
      inference.restore(process.problem(priors, setup.train, values), saved.arrays, context);
  if (!posterior) {
    posterior = process.evaluate(inference, setup.train, values, {}, context).posterior;
  }
  return std::make_unique<GpModel>(setup, values, std::move(posterior), saved.summary);
}

}  // namespace

MemoryNeed estimate_memory(const Specification& specification, Setup& setup,
                           const FitRequest& request, const Context& context) {
  std::optional<std::optional<Index>> known_rank;
  const auto likely_rank = [&] {
    if (known_rank) {
      return *known_rank;
    }
    setup.adapt_kernels(context);
    const HyperparameterSpace space(setup.process, setup.train);
    const ParameterValues values = request.source != nullptr
                                       ? space.inherit(request.source->hyperparameters)
                                       : space.values(space.start());
    return known_rank.emplace(
        Covariance::likely_rank(setup.process.priors(values)[0], setup.train.inputs));
  };
  TuningCost cost = specification.tuner->cost();
  if (cost.points > 1) {
    setup.adapt_kernels(context);
    const HyperparameterSpace space(setup.process, setup.train);
    cost = space.dimension() == 0 ? TuningCost{.concurrent_inferences = 0}
                                  : specification.tuner->cost_of({setup.process, setup.train, space,
                                                                  setup.tuning_inference});
  }
  const auto lighter = cost.points > 1 ? setup.inference->for_average_of(cost.points) : nullptr;
  const auto bytes = [&](const std::function<std::optional<Index>()>& rank) {
    ProblemSize size{.rows = static_cast<double>(setup.train.size()),
                     .latents = static_cast<double>(setup.latents),
                     .priors = static_cast<double>(setup.process.kernels.size()),
                     .wants_gradient = request.wants_gradient,
                     .likely_rank = rank,
                     .solver = setup.process.solver.get(),
                     .features = static_cast<double>(setup.train.inputs.dimension())};
    // A posterior keeps about half of what its inference needed.
    const double fitting =
        static_cast<double>(cost.points + std::min(cost.points, thread_count())) / 2 *
        (lighter ? lighter : setup.inference)->memory(size);
    if (cost.concurrent_inferences == 0) {
      return fitting;
    }
    size.wants_gradient = true;
    return std::max(fitting, static_cast<double>(cost.concurrent_inferences) *
                                 setup.tuning_inference->memory(size));
  };
  // Hyperparameters that are still to be found may need the whole kernel matrix.
  const bool may_grow = cost.concurrent_inferences > 0 ||
                        (specification.tuner->source() && request.source == nullptr);
  return {.bytes = bytes(likely_rank),
          .alternative = smaller_alternative(setup.options, setup.train, specification.registry),
          .peak_bytes = may_grow ? bytes(nullptr) : 0,
          .latents = setup.latents,
          .has_draws = true,
          .has_covariance = setup.inference->has_joint_covariance()};
}

std::unique_ptr<Model> fit_model(const Specification& specification, Setup& setup,
                                 const FitRequest& request, const Context& context) {
  if (const auto source = specification.tuner->source(); source && request.source == nullptr) {
    throw InputError(source->location(),
                     "only a study has another method to take hyperparameters from");
  }
  setup.adapt_kernels(context);
  const HyperparameterSpace space = space_for(setup, request.start, context);
  Stopwatch watch;
  const Tuning tuning = tune(*specification.tuner, setup, space, request, context);
  const double tuning_seconds = watch.lap();

  const ParameterValues& best = tuning.points.front().values;
  const std::vector<Evaluation> results = infer_at_points(tuning, setup, space, request, context);
  const Evaluation& result = results.front();
  Summary summary = result.summary;
  const ParameterValues& reported = tuning.posterior ? tuning.posterior->median : best;
  summary.tables = relevances(space, reported, setup.train.inputs);
  const bool has_default_likelihood = specification.options.find("likelihood") == nullptr;
  if (request.source != nullptr) {
    warn_of_source(*request.source, summary, has_default_likelihood, context);
  }
  add_tuning(summary, tuning, tuning_seconds);
  if (tuning.posterior) {
    add_posterior(summary, *tuning.posterior, setup, space);
  }
  warn_of_fit(setup, reported, result, tuning.evaluations > 0, context);
  auto model = std::make_unique<GpModel>(setup, best, result.posterior, summary);
  if (tuning.evaluations > 0 && result.posterior && has_default_likelihood) {
    warn_of_residuals(setup, *model, request.train, specification.registry, context);
  }
  if (tuning.points.size() == 1 && !tuning.posterior) {
    return model;
  }
  return mixture_at(tuning, results, setup, request.train.targets, std::move(summary));
}

std::unique_ptr<Model> restore_model(Setup& setup, const Targets& train, const SavedFit& saved,
                                     const Context& context) {
  setup.adapt_kernels(context);
  const HyperparameterSpace space(setup.process, setup.train);
  if (saved.parts.empty()) {
    return restore_point(*setup.inference, setup, space, saved, context);
  }
  const AverageWeights weights = AverageWeights::restore(saved);
  const Index count = weights.values.size();
  const auto lighter = weights.runs > 1 ? setup.inference->for_average_of(count) : nullptr;
  std::vector<std::shared_ptr<const Model>> components(count);
  parallel_for(count, [&](Index k) {
    components[k] = restore_point(lighter ? *lighter : *setup.inference, setup, space,
                                  saved.parts[k], context_of_point(context, weights.runs, k));
  });
  return average_of(std::move(components), weights, train, saved.summary);
}

}  // namespace gpclab::gp
