#include <fmt/format.h>

#include "base/text.hpp"
#include "command_line.hpp"
#include "gpclab/base/parallel.hpp"
#include "report/text_table.hpp"
#include "status_line.hpp"
#include "study/names.hpp"
#include "study/record_json.hpp"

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
      test["metrics"][name] = score ? number_json(*score) : Json();
    }
    const Prediction& prediction = record.trial.prediction;
    test["probabilities"] = matrix_json(prediction.probabilities());
    test["latent_mean"] = matrix_json(prediction.latent_mean);
    test["latent_variance"] = matrix_json(prediction.latent_variance);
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
    const std::string error =
        evidence->std_error ? fmt::format(" ± {:.2g}", *evidence->std_error) : "";
    rows.push_back({"log evidence",
                    fmt::format("{:.4f}{} ({})", evidence->value, error, name_of(evidence->kind))});
  }
  for (const auto& [name, score] : scores) {
    if (name != "log_evidence") {
      rows.push_back({"test " + name, score ? fmt::format("{:.5g}", *score) : "undefined"});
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

  Record record;
  with_threads(threads, [&] {
    StatusLine status;
    record = run_trial(*estimator, {{train, json && !no_gradient}, test ? &*test : nullptr},
                       {.random = RandomStream(static_cast<std::uint64_t>(seed)),
                        .on_progress = [&](const std::string& text) { status.show(text); }});
  });
  for (const std::string& warning : record.warnings) {
    fmt::print(stderr, "warning: {}\n", printable(warning));
  }
  if (record.failed()) {
    fmt::print(stderr, "error: the fit failed: {}\n", printable(record.error));
  }
  const Scores scores = test && !record.failed() ? score_test(record.trial, registry) : Scores();
  if (json) {
    print_json(train, record, scores);
  } else {
    print_text(train, resolved, record, scores);
  }
  return record.failed() ? Exit::failed : Exit::done;
}

}  // namespace gpclab::cli
