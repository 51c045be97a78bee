#include <fmt/format.h>

#include "base/text.hpp"
#include "command_line.hpp"
#include "model/prediction_fields.hpp"
#include "outcome.hpp"
#include "report/text_table.hpp"
#include "study/names.hpp"
#include "study/study.hpp"

namespace gpclab::cli {
namespace {

using Scores = std::vector<std::pair<std::string, std::optional<double>>>;

/// Every metric that needs no options, and nothing but the test.
Scores score_test(const Trial& trial, const Registry& registry) {
  Scores scores;
  for (const Registry::Entry* entry : registry.entries()) {
    if (entry->kind == Metric::kKind &&
        std::ranges::none_of(entry->schema.options, &Option::is_required)) {
      const auto metric = registry.make<Metric>(Config::plain(entry->schema.name));
      if (!metric->needs_leave_one_out()) {
        scores.emplace_back(entry->schema.name, metric->score(trial));
      }
    }
  }
  return scores;
}

Index feature_count(const Inputs& inputs) {
  return inputs.dimension() + std::ssize(inputs.text_names());
}

void print_json(const Dataset& train, const Record& record, const Scores& scores) {
  Json json{{"status", nullptr},
            {"rows", train.size()},
            {"features", feature_count(train.inputs)},
            {"classes", train.targets.classes}};
  json.update(outcome_json(record));
  if (record.trial.test.size() > 0) {
    Json& test = json["test"];
    for (const auto& [name, score] : scores) {
      test["metrics"][name] = optional_json(score);
    }
    const Prediction& prediction = record.trial.prediction;
    test["probabilities"] = matrix_json(prediction.probabilities());
    for (const PredictionField& field : kPredictionFields) {
      if (field.member != &Prediction::log_probabilities && (prediction.*field.member).size() > 0) {
        test[field.name] = matrix_json(prediction.*field.member);
      }
    }
    const Index rows = record.trial.test.size();
    for (Index first = 0; first < record.draws.rows(); first += rows) {
      test["latent_draws"].push_back(matrix_json(record.draws.middleRows(first, rows)));
    }
  }
  fmt::print("{}\n", json_text(json));
}

/// The names of the components in a resolved estimator: "gp: kernel matern, ...".
std::string model_text(const Config& resolved) {
  std::vector<std::string> parts;
  for (const Config::Entry& entry : resolved.entries()) {
    if (entry.value.is_map() && entry.value.find("type") != nullptr) {
      parts.push_back(entry.key + " " + entry.value.at("type").text());
    }
  }
  return resolved.at("type").text() + (parts.empty() ? "" : ": " + list_names(parts));
}

void print_text(const Dataset& train, const Config& resolved, const Record& record,
                const Scores& scores) {
  const Summary& summary = record.trial.summary;
  std::vector<std::vector<std::string>> rows{
      {"data", fmt::format("{} rows, {} features; '{}' has the classes {}", train.size(),
                           feature_count(train.inputs), train.target_name,
                           list_names(train.targets.classes))},
      {"model", model_text(resolved)},
      {"status", fmt::format("{}, in {:.3f} s", name_of(summary.status), record.fit_seconds)}};
  if (!summary.tuning.empty()) {
    rows.push_back({"tuning", "stopped because " + summary.tuning});
  }
  for (const NamedValue& each : summary.hyperparameters) {
    rows.push_back(
        {each.path, fmt::format("{:.5g}", fmt::join(each.value.begin(), each.value.end(), ", "))});
  }
  if (const auto& evidence = summary.log_evidence) {
    rows.push_back({"log evidence", evidence_text(*evidence)});
  }
  for (const char* name :
       {"inducing", "samples", "r_hat", "effective_sample_size", "divergences"}) {
    if (const auto found = summary.diagnostics.find(name); found != summary.diagnostics.end()) {
      rows.push_back({name, fmt::format("{:.7g}", found->second)});
    }
  }
  for (const auto& [name, score] : scores) {
    if (score && name != "log_evidence") {
      rows.push_back({"test " + name, fmt::format("{:.5g}", *score)});
    }
  }
  fmt::print("{}", text_table(rows, 2));
}

}  // namespace

Exit fit_command(const Arguments& arguments) {
  std::string config_file;
  std::string test_file;
  ReadOptions read;
  std::int64_t seed = 1;
  Index draws = 0;
  int threads = 0;
  bool no_gradient = false;
  bool json = false;
  CommandLine line("gpclab fit TRAIN.csv [OPTION]...\n\nFits one model, and says what it found.");
  line.option("config", "MODEL.yaml", config_file,
              "the estimator (default: gp, with its defaults)");
  line.option("target", "COLUMN", read.target,
              "the label column's name, or position from 1 (default: the last)");
  line.option("class", "LABEL", read.classes,
              "declare a label, for a file that lacks some; repeatable");
  line.option("test", "FILE", test_file, "rows to predict and score");
  line.option("draws", "N", draws,
              "with --test and --json, add a sampler's draws of the latent values");
  line.option("seed", "S", seed, "of the random numbers (default: 1)");
  line.flag("no-gradient", no_gradient, "leave out the gradient of the log evidence");
  line.flag("json", json, "print one JSON object, with the test predictions");
  line.threads(threads);
  const auto operands = line.parse(arguments, 1, 1);
  if (!operands) {
    return Exit::done;
  }

  Registry registry;
  registry.load_default_plugins();
  const Config resolved = resolve_estimator(
      config_file.empty() ? Config::map({}) : Config::load(config_file), registry);
  const auto estimator = registry.make<Estimator>(resolved);
  const Dataset train = read_dataset(find_data_file(Config::quoted(operands->front()), ""), read);
  std::optional<Dataset> test;
  if (!test_file.empty()) {
    test = read_test_set(find_data_file(Config::quoted(test_file), ""), train);
  }
  estimator->check(train);
  if (const auto source = estimator->source()) {
    throw InputError(source->location(),
                     "only a study has another method to take hyperparameters from");
  }
  if (draws < 0 || (draws > 0 && (!test || !json))) {
    throw InputError("--draws takes a positive number, and needs --test and --json");
  }

  const FitRequest request{train, json && !no_gradient, test.has_value()};
  const Record record =
      run_visibly(*estimator, {request, test ? &*test : nullptr, false, draws}, seed, threads);
  const Scores scores = test && !record.failed() ? score_test(record.trial, registry) : Scores();
  if (json) {
    print_json(train, record, scores);
  } else {
    print_text(train, resolve_estimator(estimator->completed(resolved, train), registry), record,
               scores);
  }
  return record.failed() ? Exit::failed : Exit::done;
}

}  // namespace gpclab::cli
