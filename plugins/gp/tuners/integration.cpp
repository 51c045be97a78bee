// It finds the mode of the hyperparameters' posterior, fits a split normal there, and weighs the
// points of a design by the evidence. A sampler's evidence is unbiased, so importance sampling with
// it is exact (Filippone and Girolami 2014).
#include "integration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "designs.hpp"
#include "gpclab/base/parallel.hpp"
#include "gpclab/model/particles.hpp"
#include "maximization.hpp"
#include "split_normal.hpp"

namespace gpclab::tuners {
namespace {

constexpr Index kFewestSamples = 32;
constexpr Index kUsualSamples = 256;

/// The nodes of a design, after inference at each.
struct WeightedNodes {
  WeightedNodes(const Design& design, const SplitNormal& shape, const LogPosterior& posterior,
                const Context& context)
      : points(shape.points(design.nodes)),
        results(posterior.at_each(points, context)),
        log_weights(design.log_weights + shape.log_jacobians(design.nodes)),
        runs(design.runs) {
    log_weights += Vector::NullaryExpr(points.cols(), [&](Index k) { return results[k].value; });
    if (!std::isfinite(log_weights.maxCoeff())) {
      throw NumericalError("inference fails at every point of the design");
    }
    weights = (log_weights.array() - log_sum_exp(log_weights)).exp();
  }

  [[nodiscard]] double effective_size() const { return 1 / weights.squaredNorm(); }
  [[nodiscard]] Index run_length() const { return weights.size() / runs; }

  [[nodiscard]] Evidence log_integral() const {
    if (runs > 1) {
      return pool_estimates(
          row_log_sum_exp(log_weights.reshaped(run_length(), runs).transpose()).array() +
          std::log(runs));
    }
    const double error = Vector::NullaryExpr(weights.size(), [&](Index k) {
                           return weights[k] * results[k].std_error;
                         }).norm();
    return {log_sum_exp(log_weights), Evidence::Kind::approximation,
            error > 0 ? std::optional(error) : std::nullopt};
  }

  Matrix points;
  std::vector<PosteriorPoint> results;
  Vector log_weights;
  Index runs;
  /// They sum to 1.
  Vector weights;
};

/// The quantile of weighted values, each of which stands at the middle of its weight.
double weighted_quantile(const Vector& values, const Vector& weights, double level) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](Index k) { return weights[k] == 0; });
  std::ranges::stable_sort(order, {}, [&](Index k) { return values[k]; });
  double reached = weights[order[0]] / 2;
  for (std::size_t i = 1; i < order.size(); ++i) {
    const double gap = (weights[order[i - 1]] + weights[order[i]]) / 2;
    if (reached + gap >= level) {
      return std::lerp(values[order[i - 1]], values[order[i]],
                       std::max(level - reached, 0.0) / gap);
    }
    reached += gap;
  }
  return values[order.back()];
}

/// They are the quantiles of the values, since an increasing list is no function of one coordinate
/// at a time.
void add_quantiles(HyperparameterPosterior& found, const HyperparameterSpace& space,
                   const Matrix& points, const Vector& weights) {
  Matrix values(space.dimension(), points.cols());
  for (Index k = 0; k < points.cols(); ++k) {
    values.col(k) = space.free_part(
        space.values(points.col(k).cwiseMax(space.lower()).cwiseMin(space.upper())));
  }
  for (const auto& [quantile, level] :
       {std::pair(&found.median, 0.5), std::pair(&found.lower, 0.05),
        std::pair(&found.upper, 0.95)}) {
    *quantile = space.values(space.start());
    for (Index j = 0; const HyperparameterSpace::Axis& axis : space.axes()) {
      (*quantile)[axis.hyperparameter][axis.entry] =
          weighted_quantile(values.row(j++), weights, level);
    }
  }
}

/// A composite design has too few points for quantiles, so they are those of the split normal.
HyperparameterPosterior summarize(const WeightedNodes& nodes, const SplitNormal& shape,
                                  const HyperparameterSpace& space) {
  HyperparameterPosterior found{nodes.log_integral(), {}, {}, {}};
  found.log_evidence.value -= space.log_prior_normalizer();
  if (nodes.runs > 1) {
    add_quantiles(found, space, nodes.points, nodes.weights);
    found.diagnostics["hyperparameter_effective_size"] = nodes.effective_size();
    return found;
  }
  const Matrix z = gaussian_nodes(space.dimension(), 4096, RandomStream());
  const Vector log_jacobians = shape.log_jacobians(z);
  add_quantiles(found, space, shape.points(z),
                (log_jacobians.array() - log_sum_exp(log_jacobians)).exp());
  return found;
}

/// Leaves out the points of least weight, as long as they carry less than a thousandth of it.
std::vector<WeightedPoint> points_that_matter(const WeightedNodes& nodes,
                                              const HyperparameterSpace& space,
                                              bool keeps_warm_starts) {
  const double least = 1e-3 / static_cast<double>(nodes.weights.size());
  std::vector<WeightedPoint> kept;
  for (Index k = 0; k < nodes.weights.size(); ++k) {
    if (nodes.weights[k] > least) {
      kept.push_back({space.values(nodes.points.col(k)), nodes.weights[k], k / nodes.run_length(),
                      keeps_warm_starts ? nodes.results[k].warm_start : NamedArrays()});
    }
  }
  return kept;
}

/// Warns of any reason to distrust the integral, and says whether there is none.
bool is_trustworthy(const WeightedNodes& nodes, const Context& context) {
  const auto has_failed = [](const PosteriorPoint& own) { return !own.failure.empty(); };
  const Index failures = std::ranges::count_if(nodes.results, has_failed);
  if (failures > 0) {
    context.warn(fmt::format(
        "inference failed at {} of the {} points of integration, which get no weight; at the "
        "first, "
        "{}",
        failures, nodes.results.size(), std::ranges::find_if(nodes.results, has_failed)->failure));
  }
  constexpr double kFewestEffective = 16;
  const bool is_uneven = nodes.runs > 1 && nodes.effective_size() < kFewestEffective;
  if (is_uneven) {
    context.warn(fmt::format(
        "the {} samples of the hyperparameters are worth only {:.1f} independent ones, so the "
        "intervals and errors are too narrow; use more 'samples', or tighter priors",
        nodes.weights.size(), nodes.effective_size()));
  }
  return !is_uneven && 10 * failures <= nodes.weights.size();
}

Vector point_of(const ParameterValues& values, const HyperparameterSpace& space) {
  ParameterValues coordinates;
  for (const Hyperparameter& own : space.hyperparameters()) {
    coordinates.push_back(to_coordinates(own.domain, values[coordinates.size()]));
  }
  return space.free_part(coordinates).cwiseMax(space.lower()).cwiseMin(space.upper());
}

/// A composite design takes the posterior to be roughly Gaussian on all sides of its mode.
bool reaches_a_bound(const SplitNormal& shape, const HyperparameterSpace& space) {
  const Matrix far = shape.points(1.5 * composite_design(space.dimension()).nodes);
  const Vector lowest = far.rowwise().minCoeff();
  const Vector highest = far.rowwise().maxCoeff();
  for (Index j = 0; j < space.dimension(); ++j) {
    const HyperparameterSpace::Axis& axis = space.axes()[j];
    if (space.hyperparameters()[axis.hyperparameter].bounds &&
        (lowest[j] <= axis.lower || highest[j] >= axis.upper)) {
      return true;
    }
  }
  return false;
}

class Integration final : public Tuner {
 public:
  explicit Integration(const Options& options)
      : design_(options["design"].text()),
        samples_(options.has("samples")
                     ? static_cast<Index>(std::bit_ceil<std::size_t>(options["samples"].integer()))
                     : 0),
        restarts_(options["restarts"].integer()),
        where_(options["design"].location()) {}

  [[nodiscard]] TuningCost cost() const override {
    return cost_with(std::max(samples_, kUsualSamples), 0);
  }

  [[nodiscard]] TuningCost cost_of(const TuningProblem& problem) const override {
    const Index d = problem.space.dimension();
    return cost_with(
        may_be_composite(problem) ? composite_design(d).nodes.cols() : samples(problem),
        evaluations_to_fit(d, guide_of(problem)->has_gradient()));
  }

  [[nodiscard]] Tuning tune(const TuningProblem& given, const Context& context) const override {
    const HyperparameterSpace space = given.space.with_weak_priors();
    Process process = given.process;
    TuningProblem guided{process,         given.train,  space,
                         guide_of(given), given.source, given.max_evaluations};
    const bool is_guided = guided.inference != given.inference;
    const TuningCost planned = cost_of(given);
    Tuning tuning = maximize_evidence(
        guided,
        {.restarts = restarts_, .tolerance = 0.01, .max_evaluations = 500, .warm_start = true},
        context);

    // Each point takes one inference for its weight, and one for its predictions.
    const Index allowed =
        (given.max_evaluations - tuning.evaluations - planned.evaluations + planned.points) / 2;
    if (allowed < std::min(planned.points, kFewestSamples)) {
      context.warn(
          "the budget leaves no time to integrate over the hyperparameters, so the model takes "
          "their mode");
      tuning.converged = false;
      return tuning;
    }

    const Context trial = trial_context(context);
    const FixedChoices fixed(guided, tuning.points[0].values, context);
    process.solver = fixed.process.solver;
    guided.inference = fixed.inference;
    const PosteriorPoint mode = LogPosterior(guided).at(point_of(tuning.points[0].values, space),
                                                        guided.inference->has_gradient(), trial);
    if (!mode.is_defined()) {
      throw NumericalError("inference fails at the mode of the hyperparameters: " + mode.failure);
    }
    const LogPosterior approximate(guided, mode.warm_start);
    const bool may_compose = may_be_composite(given);
    const SplitNormal shape =
        fit_split_normal(approximate, mode, may_compose ? composite_radius(space.dimension()) : 2,
                         ++tuning.evaluations, trial);
    const bool composes = may_compose && (design_ == "composite" || allowed < kFewestSamples ||
                                          !reaches_a_bound(shape, space));
    const Index count =
        composes
            ? planned.points
            : std::min(samples(given), static_cast<Index>(std::bit_floor<std::size_t>(allowed)));

    TuningProblem own = guided;
    if (is_guided) {
      const auto lighter = given.inference->for_average_of(count);
      own.inference = lighter ? lighter : given.inference;
    }
    const LogPosterior posterior = is_guided ? LogPosterior(own) : approximate;
    const WeightedNodes nodes =
        composes ? WeightedNodes(composite_design(space.dimension()), shape, posterior, trial)
                 : sample(posterior, shape, count, allowed >= 2 * count, tuning.evaluations, trial);
    tuning.evaluations += count;
    tuning.points = points_that_matter(nodes, space, own.inference == given.inference);
    tuning.runs = nodes.runs;
    tuning.posterior = summarize(nodes, shape, space);
    tuning.converged = is_trustworthy(nodes, context) && tuning.converged;
    tuning.reason = composes
                        ? fmt::format("a composite design of {} points covers the posterior", count)
                        : fmt::format("{} importance samples are worth {:.0f} independent draws",
                                      count, nodes.effective_size());
    return tuning;
  }

 private:
  static std::shared_ptr<const Inference> guide_of(const TuningProblem& problem) {
    const auto guide = problem.inference->approximation(*problem.process.likelihood);
    return guide ? guide : problem.inference;
  }

  /// If the weights are uneven, it may sample once more, about the mean that they give.
  static WeightedNodes sample(const LogPosterior& posterior, const SplitNormal& shape, Index count,
                              bool may_repeat, Index& evaluations, const Context& context) {
    const auto from = [&](const SplitNormal& proposal, const char* round) {
      Context own = context;
      own.random = context.random.fork(round);
      return WeightedNodes(student_design(shape.centre.size(), count, own.random.fork("nodes")),
                           proposal, posterior, own);
    };
    WeightedNodes first = from(shape, "first");
    if (!may_repeat || first.effective_size() > static_cast<double>(count) / 4) {
      return first;
    }
    evaluations += count;
    return from(shape.moved_to(first.points, first.weights), "second");
  }

  [[nodiscard]] TuningCost cost_with(Index points, Index evaluations) const {
    return {.concurrent_inferences = thread_count(),
            .points = points,
            .evaluations = evaluations + points,
            .searches = restarts_ + 1};
  }

  /// Only a sampler lacks a joint covariance, and its answer should stay exact.
  [[nodiscard]] bool may_be_composite(const TuningProblem& problem) const {
    const Index d = problem.space.dimension();
    if (design_ == "composite" && d > kLargestCompositeDimension) {
      throw InputError(where_, fmt::format("a composite design takes at most {} hyperparameters, "
                                           "and this model has {}; use 'sampling'",
                                           kLargestCompositeDimension, d));
    }
    return design_ == "composite" ||
           (design_ == "auto" && samples_ == 0 && d <= kLargestCompositeDimension &&
            problem.inference->has_joint_covariance());
  }

  /// Each point keeps a factor of order n for each latent function. By default they hold about a
  /// gigabyte at most, as long as that leaves 64 of them.
  [[nodiscard]] Index samples(const TuningProblem& problem) const {
    if (samples_ > 0) {
      return samples_;
    }
    const auto rows = static_cast<double>(problem.train.size());
    const auto latents =
        static_cast<double>(problem.process.likelihood->latent_count(problem.train.targets));
    const double room = std::clamp<double>(0x1p27 / (rows * rows * latents), 64, kUsualSamples);
    return static_cast<Index>(std::bit_floor(static_cast<std::size_t>(room)));
  }

  std::string design_;
  /// It is 0 unless the user gave it.
  Index samples_;
  Index restarts_;
  Location where_;
};

}  // namespace

void add_integration(Registry& registry) {
  registry.add<Integration>(
      {.name = "integrate",
       .description = "Average over the posterior of the hyperparameters. Those without a prior "
                      "get a weak one that suits the data.",
       .citation = "Rue, Martino and Chopin (2009); Filippone and Girolami (2014)",
       .options = {
           Tuner::with_option(),
           Option::choice("design",
                          "How the points are placed. 'auto' takes a composite design for up to "
                          "six hyperparameters, and importance sampling for more, near a bound, or "
                          "if the inference method is a sampler.",
                          {"auto", "composite", "sampling"})
               .by_default("auto"),
           Option::integer("samples",
                           "The number of importance samples, which is rounded up to a power of 2. "
                           "By default it is 256, or down to 64 for many rows.")
               .at_least(kFewestSamples)
               .at_most(65'536),
           Option::integer("restarts",
                           "The number of further searches for the mode, from random starts.")
               .at_least(0)
               .at_most(10'000)
               .by_default("0")}});
}

}  // namespace gpclab::tuners
