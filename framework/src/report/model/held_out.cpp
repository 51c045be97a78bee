#include "report/model/held_out.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/memory.hpp"
#include "gpclab/base/messages.hpp"
#include "gpclab/model/split.hpp"
#include "model/prediction_average.hpp"
#include "model/prediction_parts.hpp"
#include "study/fit/record.hpp"

namespace gpclab::explanation {
namespace {

/// Beyond this many rows, a page tests a sample of them, so that its work does not grow with them.
constexpr Index kManyRows = 20'000;
constexpr Index kSampledRows = 10'000;

std::optional<HeldOut> by_leaving_one_out(const FittedModel::State& fit, const Work& work,
                                          const Context& context) {
  const Dataset& train = fit.setup.train;
  if (!fit.model->leave_one_out_at(train.inputs, context.quiet())) {
    return std::nullopt;
  }
  Prediction prediction = fit.model->leave_one_out(context).value();
  require_valid_prediction(prediction, train.size(), train.targets);
  return HeldOut{
      .rows = train,
      .prediction = std::move(prediction),
      .predict_at =
          [&fit, context](const Inputs& inputs) {
            return fit.model->leave_one_out_at(inputs, context.quiet()).value();
          },
      .operations = static_cast<double>(train.size()) * work.prediction_left_out,
      .name = "leave-one-out",
      .method =
          "Each row is predicted from all the other rows (leave-one-out), by removing its part of "
          "the posterior. The model and its hyperparameters were chosen on all the rows, so the "
          "scores may be a little optimistic."};
}

std::vector<Fold> few_folds(const FittedModel::State& fit, const Context& context) {
  const Dataset& train = fit.setup.train;
  const std::vector<Index>& groups = train.targets.groups;
  const Index units =
      groups.empty() ? train.size() : std::ssize(std::set(groups.begin(), groups.end()));
  const auto split = fit.registry->make<Split>(
      Config::parse(fmt::format("{{type: k_fold, folds: {}}}", std::clamp<Index>(units, 2, 5))));
  return checked_folds(*split, train, context.quiet());
}

/// Fits the model again on the training rows of folds.
class Refitter {
 public:
  /// An estimator that chose its model is not asked to choose again.
  explicit Refitter(const FittedModel::State& fit)
      : summary_(fit.model->summary()),
        config_(summary_.configuration.empty() ? fit.setup.estimator
                                               : Config::parse(summary_.configuration)),
        estimator_(fit.registry->make<Estimator>(config_)),
        source_(config_.at("type").text() == "gp" && !summary_.hyperparameters.empty() ? &summary_
                                                                                       : nullptr) {}

  /// How many such fits the budget and the memory allow. It is at least one.
  [[nodiscard]] double affordable(const Dataset& train, const Work& work) const {
    const FitRequest request{train};
    const double operations = estimator_->operations({.train = train, .source = source_});
    return std::max(
        1.0, std::min(3 * work.budget / std::max(operations, 1.0),
                      memory_limit() / std::max(estimator_->memory(request).bytes, 1.0) - 1));
  }

  /// Hyperparameters that belong to a category cannot be taken over if the fold lacks it.
  [[nodiscard]] Record operator()(const Dataset& train, const Context& context) const {
    const Record record = run_trial(*estimator_, {{.train = train, .source = source_}}, context);
    return record.failed() && source_ != nullptr ? run_trial(*estimator_, {{train}}, context)
                                                 : record;
  }

  [[nodiscard]] const char* caveat() const {
    if (source_ != nullptr) {
      return " These fits keep the hyperparameters that were chosen on all the rows, so the scores "
             "may be a little optimistic.";
    }
    return summary_.configuration.empty() ? ""
                                          : " These fits keep the model that was chosen on all the "
                                            "rows, so the scores may be a little optimistic.";
  }

 private:
  const Summary& summary_;
  Config config_;
  std::shared_ptr<const Estimator> estimator_;
  const Summary* source_;
};

/// A model, and the number of rows that it is tested on.
using FoldModel = std::pair<std::shared_ptr<const Model>, Index>;

Prediction predict_by_folds(const std::vector<FoldModel>& models, const Dataset& rows,
                            const Inputs& inputs, const Context& context) {
  std::vector<Prediction> parts;
  for (Index first = 0; const auto& [model, count] : models) {
    const Targets truth = rows.targets.slice(first, count);
    parts.push_back(
        predict_in_parts(*model, rows.inputs, {inputs.slice(first, count), &truth}, context));
    require_valid_prediction(parts.back(), count, truth);
    first += count;
  }
  return concatenate(parts);
}

/// Keeps a random sample of the rows, in their order.
std::vector<Index> at_most(Index count, const std::vector<Index>& rows, RandomStream random) {
  std::vector<Index> kept = random.permutation(std::ssize(rows));
  kept.resize(std::min(count, std::ssize(rows)));
  std::ranges::sort(kept);
  std::ranges::transform(kept, kept.begin(), [&](Index k) { return rows[k]; });
  return kept;
}

HeldOut by_folds(const FittedModel::State& fit, const Work& work, const Context& context) {
  const Dataset& train = fit.setup.train;
  const std::vector<Fold> folds = few_folds(fit, context);
  const Refitter refit(fit);
  const double affordable = refit.affordable(train.select(folds[0].train), work);
  std::vector<FoldModel> models;
  std::vector<Index> tested;
  const Index wanted = train.size() > kManyRows ? kSampledRows : train.size();
  for (std::size_t k = 0;
       k < folds.size() && static_cast<double>(models.size() + 1) <= affordable &&
       std::ssize(tested) < wanted;
       ++k) {
    context.progress(fmt::format("report: fitting without fold {} of {}", k + 1, folds.size()));
    Context own = context;
    own.random = context.random.fork(k);
    const Record record = refit(train.select(folds[k].train), own);
    if (record.failed()) {
      context.warn("a fold is left out of the scores, since the fit without it failed: " +
                   record.error);
      continue;
    }
    if (record.trial.summary.status != Status::converged) {
      context.warn("a fit without one of the folds did not converge");
    }
    const std::vector<Index> rows =
        at_most(wanted - std::ssize(tested), folds[k].test, own.random.fork("tested"));
    models.emplace_back(record.model, std::ssize(rows));
    std::ranges::copy(rows, std::back_inserter(tested));
  }
  if (models.empty()) {
    throw NumericalError("the model cannot be fitted without any one of the folds");
  }
  if (std::ssize(tested) < train.size()) {
    context.warn(fmt::format("the scores rest on {} of {} folds, with {}", models.size(),
                             folds.size(), counted(std::ssize(tested), "row")));
  }

  const Dataset rows = train.select(tested);
  const auto predict_at = [=](const Inputs& inputs) {
    return predict_by_folds(models, rows, inputs, context.quiet());
  };
  return {.rows = rows,
          .prediction = predict_at(rows.inputs),
          .predict_at = predict_at,
          .operations = static_cast<double>(rows.size()) * work.prediction,
          .name = "held-out",
          .method = fmt::format(
              "{}, so the rows are cut into {} folds{}, and each fold is "
              "predicted by a fit to the others.{}",
              train.targets.has(TargetColumn::groups)
                  ? "Leaving out one row would leave the rest of its group in"
              : train.size() > kManyRows ? "There are too many rows to leave out each in turn"
                                         : "This model cannot leave out one row at a time",
              folds.size(), train.targets.has(TargetColumn::groups) ? " of whole groups" : "",
              refit.caveat())};
}

}  // namespace

HeldOut hold_out(const FittedModel::State& fit, const Work& work, const Context& context) {
  context.progress("report: predicting held-out rows");
  std::optional<HeldOut> found =
      fit.setup.train.targets.has(TargetColumn::groups) || fit.setup.train.size() > kManyRows
          ? std::nullopt
          : by_leaving_one_out(fit, work, context);
  return found ? std::move(*found) : by_folds(fit, work, context);
}

Losses::Losses(const Targets& truth, const Prediction& prediction) {
  const bool has_spread = prediction.variance.size() > 0 && prediction.variance.minCoeff() > 0;
  if (prediction.log_probabilities.size() + prediction.log_density.size() > 0 || has_spread) {
    name = "log loss";
    values = -log_predictive_densities(prediction, truth);
  } else if (prediction.classifies()) {
    name = "error rate";
    values = Vector::NullaryExpr(
        truth.size(), [&](Index i) { return prediction.label(i) == truth.label(i) ? 0.0 : 1.0; });
  } else {
    name = "squared error";
    values = (truth.values - prediction.mean).rowwise().squaredNorm();
  }
  for (Index i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) {
      values[i] = kImpossible;
      impossible += truth.weight(i) > 0 ? 1 : 0;
    }
  }
}

}  // namespace gpclab::explanation
