#include "gpclab/study/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "data/kernel_matrix.hpp"
#include "gpclab/model/decision.hpp"
#include "model/prediction_fields.hpp"
#include "study/fit/model_file.hpp"
#include "study/plan/column_ranges.hpp"
#include "study/plan/data_checks.hpp"
#include "study/score/metric_choice.hpp"
#include "study/store/record_json.hpp"

namespace gpclab {
namespace {

void require_valid(const JointRequest& joint, const Dataset* test) {
  if (std::min(joint.draws, joint.prior_draws) < 0) {
    throw InputError("the number of draws cannot be negative");
  }
  if (test == nullptr && (joint.draws > 0 || joint.prior_draws > 0 || joint.covariance)) {
    throw InputError(
        "draws and the joint covariance are those of the test rows, but there are none");
  }
}

double budget_of(const std::optional<double>& seconds) {
  if (seconds && !(*seconds > 0 && std::isfinite(*seconds * operations_per_second()))) {
    throw InputError("the time budget must be a positive number of seconds");
  }
  return seconds.value_or(std::numeric_limits<double>::infinity()) * operations_per_second();
}

/// An estimator expects to exceed its budget only if it can do no less.
void require_within_budget(double expected, const FitRequest& request, const Config& estimator) {
  constexpr double kRounding = 1e-9;
  if (expected <= (1 + kRounding) * request.budget) {
    return;
  }
  const std::string advice = fmt::format(
      ", or use --auto or a sparse model, such as --inference '{{type: {}, inducing: {}}}'",
      request.train.targets.kind() == TargetKind::classes && request.train.targets.class_count() > 2
          ? "variational_logit"
          : "variational",
      request.train.size() > 5000 ? "500, batch: 1024" : "200");
  const double least = expected / operations_per_second();
  throw std::runtime_error(fmt::format(
      "it would need at least {} s, and the time budget is {:g} s; allow more time{}",
      least < 100 ? fmt::format("{:.3g}", least) : fmt::format("{:.0f}", std::ceil(least)),
      request.budget / operations_per_second(),
      estimator.at("type").text() == "auto" ? "" : advice));
}

Json predicted_json(const Prediction& prediction) {
  Json fields = Json::object();
  if (prediction.log_probabilities.size() > 0) {
    fields["probabilities"] = matrix_json(prediction.probabilities());
  }
  for (const PredictionField& field : kPredictionFields) {
    if (field.member != &Prediction::log_probabilities && field.member != &Prediction::labels &&
        (prediction.*field.member).size() > 0) {
      fields[field.name] = matrix_json(prediction.*field.member);
    }
  }
  return fields;
}

Json test_json(const FitResult& fit) {
  const Targets& targets = fit.test_targets;
  const Prediction& prediction = fit.prediction;
  Json test;
  for (const auto& [name, score] : fit.scores) {
    test["metrics"][name] = optional_json(score);
  }
  test.update(predicted_json(prediction));
  if (prediction.classifies()) {
    for (Index row = 0; row < targets.size(); ++row) {
      const Index label = prediction.label(row);
      test["labels"].push_back(label == kRejected ? Json() : Json(targets.classes[label]));
    }
    const RejectionCurve curve =
        rejection_curve(fit.train.targets, targets, prediction, Confidence::top);
    test["rejection_curve"] = {
        {"error_rate", matrix_json(curve.error_rate.transpose())[0]},
        {"information_bits", matrix_json(curve.information_bits.transpose())[0]}};
  }
  const auto add_draws = [&](const char* name, const Matrix& draws) {
    for (Index first = 0; first < draws.rows(); first += targets.size()) {
      test[name].push_back(matrix_json(draws.middleRows(first, targets.size())));
    }
  };
  add_draws("latent_draws", fit.joint.draws);
  add_draws("prior_draws", fit.joint.prior_draws);
  if (fit.joint.covariance.size() > 0) {
    test["latent_covariance"] = matrix_json(fit.joint.covariance);
  }
  return test;
}

}  // namespace

FitResult fit_model(const Config& estimator, const Sample& data, const Registry& registry,
                    const FitOptions& options, const Context& context) {
  const auto components = std::make_shared<const Registry>(registry);  // The model keeps this.
  const Config resolved = resolve_estimator(estimator, *components);
  const auto method = components->make<Estimator>(resolved);
  const Sample sample = checked_sample(data);
  const Dataset& train = sample.train;
  const Dataset* const test = sample.test.size() > 0 ? &sample.test : nullptr;

  std::vector<std::string> notices = notices_of(sample);
  std::ranges::move(
      spare_matrix_rows(resolved, *components, file_rows(train) + file_rows(sample.test)),
      std::back_inserter(notices));
  std::ranges::for_each(notices, [&](const std::string& notice) { context.warn(notice); });
  method->require_honoured(train.targets);
  method->check(train);
  column_needs_of(resolved, *components, train.inputs).require_in_range(sample.test);
  if (const auto source = method->source()) {
    throw InputError(source->location(),
                     "only a study has another method to take hyperparameters from");
  }
  require_valid(options.joint, test);

  TrialRequest request{.fit = {.train = train,
                               .wants_gradient = options.wants_gradient,
                               .wants_predictions = test != nullptr || options.wants_model,
                               .start = options.start,
                               .budget = budget_of(options.seconds)},
                       .test = test,
                       .joint = options.joint,
                       .becomes_json = options.wants_json};
  double expected = 0;
  request.before_work = [&] {
    expected = options.seconds || options.on_start ? method->operations(request.fit) : 0;
    require_within_budget(expected, request.fit, resolved);
    if (options.seconds && expected == 0) {
      context.warn(notices.emplace_back(
          "this method cannot estimate its work, so it takes no account of the time budget"));
    }
    if (options.on_start) {
      options.on_start(expected);
    }
  };
  Record record = run_seeded_trial(*method, request, options.seed, context);
  if (options.seconds && expected > 0 && !record.failed()) {
    record.trial.summary.diagnostics["budget_operations"] = request.fit.budget;
    record.trial.summary.diagnostics["expected_operations"] = expected;
  }

  const Config completed = resolve_estimator(method->completed(resolved, train), *components);
  FitResult fit{outcome_of(record), completed, train};
  fit.warnings.insert(fit.warnings.begin(), notices.begin(), notices.end());
  if (test != nullptr && !fit.failed()) {
    record.trial.truth = sample.truth;
    add_test_scores(fit, record.trial, *components, context);
    fit.test_targets = std::move(record.trial.test);
    fit.prediction = std::move(record.trial.prediction);
    fit.joint = std::move(record.joint);
  }
  if (options.wants_model && !fit.failed()) {
    fit.model.emplace(std::make_shared<const FittedModel::State>(
        FittedModel::State{.registry = components,
                           .setup = {fit.estimator, train, options.seed},
                           .model = record.model}));
  }
  return fit;
}

std::string FitResult::json() const {
  // These are the values of the option `task`, in the order of TargetKind.
  constexpr std::array kTaskNames{"classification", "ordinal", "counts", "regression"};
  const FeatureCount features = count_features(train.inputs);
  Json object{{"status", nullptr},
              {"rows", train.size()},
              {"features", features.numeric + features.text},
              {"task", kTaskNames.at(static_cast<std::size_t>(train.targets.kind()))},
              {"classes", train.targets.classes}};
  object.update(outcome_json(*this));
  if (test_targets.size() > 0) {
    object["test"] = test_json(*this);
  }
  if (leave_one_out) {
    object["leave_one_out"] = predicted_json(*leave_one_out);
  }
  return json_text(object);
}

}  // namespace gpclab
