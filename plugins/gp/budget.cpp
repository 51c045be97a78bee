#include "budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "gpclab/base/messages.hpp"
#include "gpclab/model/tuning_context.hpp"
#include "workload.hpp"

namespace gpclab::gp {
namespace {

/// Follows the trials of any tuner, from any thread. It charges them to the budget, and keeps the
/// best.
class TrialLog {
 public:
  TrialLog(const WorkModel& model, const HyperparameterSpace& space, double budget,
           Index most_trials, const Context& context)
      : model_(model),
        space_(space),
        context_(context),
        most_trials_(most_trials),
        left_(budget),
        best_(space.values(space.start())) {}

  /// Throws Cancelled if the budget allows no further trial.
  void add(const ParameterValues& values, const Summary& summary) {
    const Workload work = model_.at_rank([&]() -> std::optional<Index> {
      const auto rank = summary.diagnostics.find("rank");
      return rank != summary.diagnostics.end() ? std::optional(static_cast<Index>(rank->second))
                                               : std::nullopt;
    });
    const auto& evidence = summary.log_evidence;
    const bool is_guided = work.guided_trials > 0 && evidence && evidence->std_error;
    const double next = is_guided ? work.guided_trial : work.trial;

    const std::scoped_lock held(lock_);
    const double cost = count_++ == 0 ? work.first_trial : next;
    left_ -= cost;
    if (context_.on_work) {
      context_.on_work(cost);
    }
    if (evidence) {
      trace_.push_back(evidence->value + log_prior(values));
      if (const Score score{summary.status == Status::converged, trace_.back()}; score > score_) {
        score_ = score;
        best_ = values;
      }
    }
    // Trials that were laid out by their number may run in any order, so only that number counts.
    if (count_ > most_trials_ || (!model_.plans_trials() && left_ < next + work.final_inference)) {
      is_spent_ = true;
      throw Cancelled();
    }
  }

  [[nodiscard]] bool is_spent() const { return is_spent_; }

  /// The result of tuning that ends now, for that reason.
  [[nodiscard]] Tuning best_so_far(const std::string& reason) const {
    context_.warn(fmt::format(
        "tuning did not converge: {}; the model has {}", reason,
        trace_.empty() ? "the starting hyperparameters"
                       : "the best hyperparameters of " + counted(count_, "evaluation")));
    return {.points = {{best_}},
            .converged = false,
            .evaluations = count_,
            .reason = reason,
            .trace = trace_};
  }

 private:
  /// An inference that converged beats any that did not.
  using Score = std::pair<bool, double>;

  [[nodiscard]] double log_prior(const ParameterValues& values) const {
    return space_.log_prior(space_.starting_at(space_.named(values)).start(), nullptr);
  }

  const WorkModel& model_;
  const HyperparameterSpace& space_;
  const Context& context_;
  Index most_trials_;

  std::mutex lock_;
  double left_;
  Index count_ = 0;
  bool is_spent_ = false;
  std::vector<double> trace_;
  Score score_{false, -std::numeric_limits<double>::infinity()};
  ParameterValues best_;
};

/// With many rows of few features, tuning can change the rank, and so the work, many times over.
bool rank_may_matter(const Dataset& train) {
  return train.size() >= 1500 && train.inputs.dimension() <= 4;
}

}  // namespace

double estimate_operations(const Specification& specification, Setup& setup,
                           const FitRequest& request, const Context& context) {
  const WorkModel model(*specification.tuner, setup,
                        HyperparameterSpace(setup.process, setup.train), request);
  bool depends_on_rank = false;
  const Workload first = model.at_rank([&] {
    depends_on_rank = true;
    setup.adapt_kernels(context);
    return starting_rank(setup, HyperparameterSpace(setup.process, setup.train), request);
  });
  if (first.total() > request.budget && first.trials_within(request.budget) == 0) {
    return first.final_inference;
  }
  const auto along_path = depends_on_rank && first.trials > 0 && rank_may_matter(setup.train)
                              ? model.total_along_path(context)
                              : std::nullopt;
  return std::min(along_path.value_or(first.total()), request.budget);
}

Tuning tune_within_budget(const Tuner& tuner, const Setup& setup, const HyperparameterSpace& space,
                          const FitRequest& request, const Context& context) {
  Process process = setup.process;
  TuningProblem problem{process, setup.train, space, setup.tuning_inference, request.source};
  if (tuner.cost_of(problem).concurrent_inferences == 0) {
    return tuner.tune(problem, context);
  }
  const WorkModel model(tuner, setup, space, request);
  if (std::isfinite(request.budget)) {
    const Workload first = model.at_rank([&] { return starting_rank(setup, space, request); });
    problem.max_evaluations = first.trials_within(request.budget);
    if (setup.tuning_inference->as<JointTuning>() != nullptr) {  // Its first round is the fit.
      problem.max_evaluations = std::max<Index>(problem.max_evaluations, 1);
    }
  }
  TrialLog log(model, space, request.budget, problem.max_evaluations, context);
  process.on_evaluation = [&](const ParameterValues& values, const Summary& summary) {
    log.add(values, summary);
  };

  std::optional<Tuning> tuning;
  try {
    const Context trials = until_tuning_stops(context);
    trials.checkpoint();
    if (problem.max_evaluations > 0) {
      context.progress("tuning");
      tuning = tuner.tune(problem, trials);
    }
  } catch (const Cancelled&) {
    if (!log.is_spent() && !stops_tuning(context)) {
      throw;
    }
  }
  context.checkpoint();
  context.progress("final inference");
  if (tuning) {
    return *std::move(tuning);
  }
  return log.best_so_far(log.is_spent() || problem.max_evaluations == 0
                             ? "the time budget was spent"
                             : "it was interrupted");
}

}  // namespace gpclab::gp
