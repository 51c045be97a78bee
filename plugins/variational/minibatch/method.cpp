#include "method.hpp"

#include <fmt/format.h>

#include "gpclab/model/operations.hpp"
#include "gpclab/model/tuning_context.hpp"

namespace gpclab::variational {
namespace {

// The final bound averages softmax over this many antithetic pairs of draws for each row.
constexpr Index kFinalPairs = 16;

/// The rows from which the starting inputs are chosen. A selector holds a matrix of this many rows.
Index candidate_count(Index inducing) { return std::max<Index>(4 * inducing, 2000); }

NamedArrays as_warm_start(const SparseGaussian& q) {
  return with_type({{"inducing", save_inputs(q.inducing().inputs())},
                    {"precision", q.sites().precision.lower},
                    {"shift", q.sites().shift}},
                   "minibatch");
}

}  // namespace

std::vector<Option> Minibatch::options() {
  return {Option::integer("batch",
                          "The number of rows in a minibatch. If it is given, a sparse model is "
                          "trained on minibatches, and its inducing inputs are optimised.")
              .at_least(16),
          Option::number("min_gain",
                         "With 'batch', training slows down and then stops when a round raises "
                         "the bound by less than this for each row. By default it is 0.001.")
              .above(0)};
}

Minibatch::Minibatch(const Options& options, std::shared_ptr<const Inference> whole)
    : whole_(std::move(whole)),
      choice_(options),
      settings_{
          .batch = options["batch"].integer(),
          .least_gain = options.has("min_gain") ? options["min_gain"].number() : kUsualLeastGain,
          .most_rounds = options["max_iterations"].integer(),
          .moves_inducing = choice_.selector && !choice_.selector->count()} {
  if (!choice_.selector) {
    throw InputError(options["batch"].location(),
                     "'batch' needs 'inducing', the number of inducing inputs");
  }
  if (options.has("evidence") && options["evidence"].text() != "bound") {
    throw InputError(options["evidence"].location(), "with 'batch', the only evidence is 'bound'");
  }
  if (options.has("selector") && options["selector"].at("type").text() == "greedy") {
    throw InputError(options["selector"].location(),
                     "'batch' optimises the inducing inputs itself, so start from a quicker "
                     "selector than 'greedy'");
  }
}

std::optional<std::string> Minibatch::why_unsupported(const Likelihood& likelihood) const {
  if (auto reason = whole_->why_unsupported(likelihood)) {
    return reason;
  }
  const Likelihood& plain = likelihood.without_row_terms();
  if (plain.as<FactorizedForm>() != nullptr) {
    return "with 'batch', it needs a likelihood with one latent function";
  }
  if (plain.as<SoftmaxForm>() != nullptr && !plain.hyperparameters().empty()) {
    return "with 'batch', it needs the classes to be uncorrelated";
  }
  return std::nullopt;
}

// Beyond the data, only the order of the rows grows with them.
double Minibatch::memory(const ProblemSize& size) const {
  const double m = std::min(static_cast<double>(choice_.count), size.rows);
  const double batch = std::min(static_cast<double>(settings_.batch), size.rows);
  const double candidates =
      std::min(static_cast<double>(candidate_count(choice_.count)), size.rows);
  return sizeof(double) * (size.rows + std::max(m * candidates, 16 * m * m + 4 * m * batch) +
                           8 * (m + batch) * size.latents);
}

// A step takes four passes over the features of its rows, and about a dozen triangular products of
// order M. The kernel is evaluated, and then differentiated in two ways.
double Minibatch::operations(const ProblemSize& size) const {
  constexpr double kPerRow = 6e4;
  constexpr double kPerClass = 4e3;
  const double m = std::min(static_cast<double>(choice_.count), size.rows);
  const RoundShape shape(static_cast<Index>(size.rows), settings_.batch, settings_.least_gain);
  const auto batches = static_cast<double>(shape.batches);
  ProblemSize with_gradient = size;
  with_gradient.wants_gradient = true;
  const double pass = 4 * feature_operations(size.rows, m) +
                      size.rows * (kPerRow + (kPerClass + 10 * m) * size.latents) +
                      36 * batches * cholesky_operations(m) +
                      kernel_operations(with_gradient, m * (size.rows + 2 * batches * m));
  // The more steps a round has, the fewer rounds are needed.
  const double steps = batches * static_cast<double>(shape.passes);
  const double rounds = size.is_warm ? 1
                                     : std::min(5 + 25 / std::sqrt(steps),
                                                static_cast<double>(settings_.most_rounds));
  return rounds * static_cast<double>(shape.passes) * pass;
}

Inputs Minibatch::starting_inputs(const Problem& problem, const Context& context) const {
  Context own = context;
  own.random = context.random.fork("inducing");
  Inputs candidates = problem.inputs;
  if (const Index most = candidate_count(choice_.count);
      settings_.moves_inducing && problem.size() > most) {
    const std::vector<Index> order = context.random.fork("candidates").permutation(problem.size());
    candidates = candidates.select(std::span(order).first(most));
  }
  const auto no_trials = []() -> std::unique_ptr<InducingTrials> {
    throw InputError("with 'batch', a selector cannot try out its candidates");
  };
  return choice_.selector->select(
      {problem.prior(), candidates, std::min(choice_.count, candidates.size()), no_trials}, own);
}

Tuning Minibatch::tune(const TuningProblem& problem, const Context& context) const {
  const HyperparameterSpace& space = problem.space;
  const ParameterValues start = space.values(space.start());
  const std::vector<Prior> priors = problem.process.priors(start);
  const Problem posed = problem.process.problem(priors, problem.train, start);
  TrainingSettings settings = settings_;
  settings.most_rounds = std::min(settings.most_rounds, problem.max_evaluations);
  Training training(posed, &problem, starting_inputs(posed, context), settings,
                    context.random.fork("training"));

  Tuning tuning;
  try {
    while (!training.schedule().has_ended()) {
      const Summary summary{.log_evidence = Evidence{training.run_round(context)}};
      const double bound = summary.log_evidence->value;
      tuning.trace.push_back(bound + space.log_prior(training.point(), nullptr));
      context.progress(fmt::format("tuning: log evidence about {:.1f}", bound));
      if (problem.process.on_evaluation) {
        problem.process.on_evaluation(space.values(training.point()), summary);
      }
    }
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the caller knows whether to go on.
  }
  const Schedule& schedule = training.schedule();
  tuning.points = {
      {.values = space.values(training.point()), .warm_start = as_warm_start(training.q())}};
  tuning.converged = schedule.has_converged();
  tuning.evaluations = schedule.rounds();
  tuning.reason = tuning.converged ? "the bound is level"
                  : schedule.rounds() == settings_.most_rounds
                      ? fmt::format("max_iterations ({}) was reached", settings_.most_rounds)
                  : stops_tuning(context) ? "it was interrupted"
                                          : "the time budget was spent";
  return tuning;
}

Solution Minibatch::infer(const Problem& problem, const Context& context) const {
  if (const NamedArrays* const fit = problem.warm_start;
      fit != nullptr && saved_type(*fit) == "minibatch") {
    const SparseGaussian q(
        {problem.prior(), saved_inputs(*fit, "inducing", problem.inputs), kMovingNoise},
        {{fit->at("precision")}, fit->at("shift")});
    return solution_for(problem, q, {}, context);
  }
  Training training(problem, nullptr, starting_inputs(problem, context), settings_,
                    context.random.fork("training"));
  const Schedule& schedule = training.schedule();
  while (!schedule.has_ended()) {
    context.progress(fmt::format("log evidence about {:.1f}", training.run_round(context)));
  }
  Summary summary{.iterations = schedule.rounds()};
  if (!schedule.has_converged()) {
    summary.status = Status::not_converged;
    context.warn(fmt::format(
        "training on minibatches did not converge: the bound still rose after max_iterations ({})",
        settings_.most_rounds));
  }
  return solution_for(problem, training.q(), std::move(summary), context);
}

// One more pass, with q held, gives the bound itself and its gradient g in μ. A Newton step would
// gain about ½ gᵀ S g, which shows whether the small last steps have really reached the top.
Solution Minibatch::solution_for(const Problem& problem, const SparseGaussian& q, Summary summary,
                                 const Context& context) const {
  constexpr double kRoundsOfGain = 20;
  const Targets& targets = problem.observations.targets;
  double bound = -q.divergence();
  double sampling_variance = 0;
  Matrix slope = -q.mean();
  for (Index begin = 0; begin < problem.size(); begin += settings_.batch) {
    context.checkpoint();
    const Index count = std::min(settings_.batch, problem.size() - begin);
    const Dataset some{problem.inputs.slice(begin, count), targets.slice(begin, count)};
    const Problem part{problem.priors,
                       problem.likelihood,
                       some.inputs,
                       {some.targets, problem.observations.parameters}};
    const Batch batch(part, q, kFinalPairs, context.random.fork("bound").fork(begin));
    bound += batch.terms().value;
    sampling_variance += batch.terms().sampling_variance;
    slope += batch.slope();
  }
  summary.log_evidence = {.value = bound, .kind = Evidence::Kind::lower_bound};
  if (problem.latents() > 1) {
    summary.log_evidence->std_error = std::sqrt(sampling_variance);
  }
  const double remaining = slope.cwiseProduct(q.covariance().times(slope)).sum() / 2;
  summary.diagnostics = {{"inducing", static_cast<double>(q.mean().rows())},
                         {"remaining_gain", remaining}};
  if (summary.status == Status::converged &&
      remaining > kRoundsOfGain * settings_.least_gain * targets.total_weight()) {
    summary.status = Status::not_converged;
    context.warn(fmt::format(
        "training on minibatches ended {:.3g} or more short of the bound's maximum; use a larger "
        "batch, or none",
        remaining));
  }
  if (problem.likelihood.without_row_terms().as<GaussianNoise>() != nullptr &&
      problem.observations.parameters[0][0] <
          kMovingNoise * problem.prior().variance(q.inducing().inputs()).mean()) {
    context.warn(
        "the targets have less noise than minibatches give their inducing values, so the noise and "
        "the intervals may come out too large; leave out 'batch'");
  }
  Solution solution{.summary = std::move(summary)};
  if (problem.wants_predictions) {
    solution.posterior = std::make_shared<SparsePosterior>(
        q.inducing(), WeightDistribution{q.mean(), q.covariance()}, relevant_directions(problem));
  }
  return solution;
}

}  // namespace gpclab::variational
