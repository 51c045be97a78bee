#include "workload.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gpclab/model/covariance.hpp"
#include "tuners/maximization.hpp"
#include "tuners/mixed_precision.hpp"

namespace gpclab::gp {
namespace {

// With d hyperparameters, L-BFGS takes about this many trials times d^0.65, and a search without
// derivatives this many times d. Weak priors leave no flat direction, and the power is then 0.2.
constexpr double kTrialsWithGradient = 11;
constexpr double kTrialsWithoutGradient = 50;

// A large dense search takes this share of those trials.
constexpr double kLargeDenseShare = 0.5;

// A search that starts at the optimum of its guide takes this share of the usual trials.
constexpr double kGuidedShare = 0.5;

// An iterative method needs this many times the steps if the likelihood is not log-concave.
constexpr double kNonConcaveFactor = 2;

TuningCost tuning_cost(const Tuner& tuner, const Setup& setup, const HyperparameterSpace& space,
                       const FitRequest& request) {
  if (space.dimension() == 0 || request.source != nullptr) {
    return {.concurrent_inferences = 0};
  }
  return tuner.cost_of({setup.process, setup.train, space, setup.tuning_inference});
}

std::optional<Index> rank_at(const ParameterValues& values, const Setup& setup) {
  const auto rank = Covariance::likely_rank(setup.process.priors(values)[0], setup.train.inputs);
  // All the rows have a higher rank than the sample that this comes from.
  return rank ? std::optional(*rank + *rank / 3) : std::nullopt;
}

}  // namespace

double Workload::total() const {
  return (trials > 0 ? first_trial + (trials - 1) * trial : 0) + guided_trials * guided_trial +
         final_inference + further_points * further_point;
}

Index Workload::trials_within(double budget) const {
  constexpr double kCountless = 1e15;
  const double each = further_points > 0
                          ? (total() - final_inference) / (trials + guided_trials + further_points)
                          : trial;
  // A tuner is cancelled only after a trial too many, for which the first one's cost allows.
  const double count = (budget - final_inference - first_trial) / std::max(each, 1.0);
  return count < kCountless ? static_cast<Index>(std::max(count, 0.0))
                            : std::numeric_limits<Index>::max();
}

WorkModel::WorkModel(const Tuner& tuner, const Setup& setup, const HyperparameterSpace& space,
                     const FitRequest& request)
    : setup_(setup),
      dimension_(space.dimension()),
      wants_gradient_(request.wants_gradient),
      cost_(tuning_cost(tuner, setup, space, request)),
      searching_(setup.tuning_inference->approximation(*setup.process.likelihood)) {
  if (!searching_) {
    searching_ = setup.tuning_inference;
  }
}

double WorkModel::trials_of_search() const {
  const auto d = static_cast<double>(dimension_);
  const Config& tune = setup_.options.at("tune");
  const Config* const priors = tune.find("priors");
  const bool has_priors = plans_trials() || (priors != nullptr && priors->json() == R"("weak")");
  const double share = tuners::is_large_and_dense(setup_.process, *searching_, setup_.train.size())
                           ? kLargeDenseShare
                           : 1;
  const double usual = searching_->has_gradient()
                           ? share * kTrialsWithGradient * std::pow(d, has_priors ? 0.2 : 0.65)
                           : kTrialsWithoutGradient * d;
  const Config* const limit = tune.find("max_evaluations");
  return limit != nullptr && limit->is_number() ? std::min(usual, limit->number()) : usual;
}

double WorkModel::operations(const Inference& method, const ProblemSize& size) const {
  return (setup_.process.likelihood->log_concave() ? 1 : kNonConcaveFactor) *
         method.operations(size);
}

Workload WorkModel::at_rank(const std::function<std::optional<Index>()>& rank) const {
  std::optional<std::optional<Index>> known;
  const auto rank_once = [&] { return known ? *known : known.emplace(rank()); };
  const auto of = [&](const Inference& method, bool wants_gradient, bool is_warm) {
    return operations(method, {.rows = static_cast<double>(setup_.train.size()),
                               .latents = static_cast<double>(setup_.latents),
                               .priors = static_cast<double>(setup_.process.kernels.size()),
                               .wants_gradient = wants_gradient && method.has_gradient(),
                               .likely_rank = rank_once,
                               .solver = setup_.process.solver.get(),
                               .features = static_cast<double>(setup_.train.inputs.dimension()),
                               .is_warm = is_warm});
  };
  const auto at_each_point = [&](const Inference& method) {
    const auto lighter = cost_.points > 1 ? method.for_average_of(cost_.points) : nullptr;
    return of(lighter ? *lighter : method, false, true);
  };
  Workload work{.final_inference = of(*setup_.inference, wants_gradient_, false)};
  if (cost_.points > 1) {
    work.further_point = at_each_point(*setup_.inference);
    work.further_points = static_cast<double>(cost_.points - 1);
  }
  if (cost_.concurrent_inferences == 0) {
    return work;
  }
  if (searching_->as<JointTuning>() != nullptr && !plans_trials()) {
    work.first_trial = work.trial = of(*searching_, true, true);
    work.trials = of(*searching_, true, false) / work.trial;
    if (searching_ == setup_.inference) {  // Only the bound remains, which is less than a round.
      work.final_inference = work.trial / 2;
    }
    return work;
  }
  const double search = trials_of_search();
  work.first_trial = of(*searching_, true, false);
  work.trial = of(*searching_, true, true);
  work.trials =
      static_cast<double>(cost_.searches) * search + static_cast<double>(cost_.evaluations);
  const Inference& own = *setup_.tuning_inference;
  if (searching_.get() != &own && plans_trials()) {
    work.guided_trial = at_each_point(own);
    work.guided_trials = static_cast<double>(std::min(cost_.points, cost_.evaluations));
    work.trials -= work.guided_trials;
  } else if (searching_.get() != &own && own.has_gradient()) {
    work.guided_trial = of(own, true, true);
    work.guided_trials = kGuidedShare * search;
  }
  return work;
}

std::optional<double> WorkModel::total_along_path(const Context& context) const {
  constexpr Index kRows = 350;
  constexpr tuners::SearchSettings kRoughly{
      .restarts = 0, .tolerance = 0.1, .max_evaluations = 12, .warm_start = true};
  std::vector<Index> rows = RandomStream().permutation(setup_.train.size());
  rows.resize(std::min(kRows, setup_.train.size()));
  const Dataset some = setup_.train.select(rows);
  const HyperparameterSpace space(setup_.process, setup_.train);
  std::vector<double> totals;
  Process pilot = setup_.process;
  pilot.on_evaluation = [&](const ParameterValues& values, const Summary& /*summary*/) {
    totals.push_back(at_rank([&] { return rank_at(values, setup_); }).total());
  };
  try {
    std::ignore =
        tuners::maximize_evidence({pilot, some, space, searching_}, kRoughly, context.quiet());
  } catch (const NumericalError&) {
    return std::nullopt;
  }
  return std::accumulate(totals.begin(), totals.end(), 0.0) / static_cast<double>(totals.size());
}

std::optional<Index> starting_rank(const Setup& setup, const HyperparameterSpace& space,
                                   const FitRequest& request) {
  const Summary* const earlier = request.source != nullptr ? request.source : request.start;
  const HyperparameterSpace moved =
      earlier != nullptr ? space.starting_at(earlier->hyperparameters) : space;
  return rank_at(moved.values(moved.start()), setup);
}

}  // namespace gpclab::gp
