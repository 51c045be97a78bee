#include "output/fit_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "gpclab/base/messages.hpp"
#include "gpclab/report/report.hpp"
#include "gpclab/study/results.hpp"
#include "output/single_fit.hpp"

namespace gpclab::cli {
namespace {

/// Names the components of a resolved estimator, as in "gp: kernel matern, ...".
std::string model_text(const Config& resolved) {
  std::vector<std::string> parts;
  for (const Config::Entry& entry : resolved.entries()) {
    if (entry.value.is_map() && entry.value.find("type") != nullptr) {
      parts.push_back(entry.key + " " +
                      (entry.key == "estimator" ? fmt::format("({})", model_text(entry.value))
                                                : entry.value.at("type").text()));
    }
  }
  return resolved.at("type").text() + (parts.empty() ? "" : ": " + list_names(parts));
}

const char* task_text(TargetKind kind) {
  constexpr std::array kTasks{"classification", "ordinal", "counts", "regression"};
  return kTasks.at(static_cast<std::size_t>(kind));
}

/// A hyperparameter's values, each with its interval if they were integrated out.
std::string value_text(const NamedValue& each, const Summary& summary) {
  const auto lower = std::ranges::find(summary.hyperparameter_lower, each.path, &NamedValue::path);
  const auto upper = std::ranges::find(summary.hyperparameter_upper, each.path, &NamedValue::path);
  const bool has_intervals = lower != summary.hyperparameter_lower.end() &&
                             upper != summary.hyperparameter_upper.end() &&
                             lower->value != upper->value;
  std::vector<std::string> values;
  for (Index k = 0; k < each.value.size(); ++k) {
    values.push_back(has_intervals ? fmt::format("{:.3g} (90%: {:.3g} to {:.3g})", each.value[k],
                                                 lower->value[k], upper->value[k])
                                   : fmt::format("{:.5g}", each.value[k]));
  }
  return fmt::format("{}", fmt::join(values, ", "));
}

/// The text leaves out the scores that say little about such a fit. The JSON has them all.
bool is_printed(const TestScore& score, TargetKind kind) {
  const std::map<std::string, bool> conditions{
      {"average_precision", false},
      {"balanced_error", false},
      {"deviance", kind == TargetKind::counts},
      {"log_evidence", false},
      {"ranked_probability_score", kind == TargetKind::ordered_classes},
      {"recall", false},
      {"reject_rate", score.value > 0}};
  const auto condition = conditions.find(score.metric);
  return score.value && (condition == conditions.end() || condition->second);
}

}  // namespace

void print_fit(const FitResult& fit) {
  const Dataset& train = fit.train;
  const Summary& summary = fit.summary;
  const std::vector<std::string> texts = train.inputs.text_names();
  std::vector<std::vector<std::string>> rows{
      {"data", fmt::format("{}, {}; {}", counted(train.size(), "row"),
                           counted(train.inputs.dimension() + std::ssize(texts), "feature"),
                           train.origin->form)},
      {"task", fmt::format("{}: {}", task_text(train.targets.kind()), train.target_text())},
      {"model", model_text(fit.estimator)},
      {"status", fmt::format("{}, in {:.3f} s", name_of(summary.status), fit.fit_seconds)}};
  if (!texts.empty()) {
    rows.insert(rows.begin() + 1, {"categories or text", list_names(texts, 8)});
  }
  if (!summary.tuning.empty()) {
    rows.push_back({"tuning", "stopped because " + summary.tuning});
  }
  // The hyperparameters of several models would bury the choices. The JSON has them.
  for (const NamedValue& each : summary.hyperparameters) {
    if (summary.choices.empty()) {
      rows.push_back({each.path, value_text(each, summary)});
    }
  }
  if (const auto& evidence = summary.log_evidence) {
    rows.push_back({"log evidence", evidence_text(*evidence)});
  }
  if (const auto gain = summary.diagnostics.find("evidence_gain_more_neighbours");
      gain != summary.diagnostics.end()) {
    rows.push_back({"with more neighbours", fmt::format("it moves by {:+.2f}", gain->second)});
  }
  for (const char* name : {"calibration_factor", "inducing", "samples", "r_hat",
                           "effective_sample_size", "divergences"}) {
    if (const auto found = summary.diagnostics.find(name); found != summary.diagnostics.end()) {
      rows.push_back({name, fmt::format("{:.7g}", found->second)});
    }
  }
  if (fit.test_targets.has(TargetColumn::weights)) {
    rows.push_back(
        {"test rows", fmt::format("{}, scored by their weights", fit.test_targets.size())});
  }
  for (const TestScore& score : fit.scores) {
    if (is_printed(score, train.targets.kind())) {
      rows.push_back({"test " + score.metric, fmt::format("{:.5g}", *score.value)});
    }
  }
  fmt::print("{}", text_table(rows, 2));
  if (!summary.choices.empty()) {
    fmt::print("\n");
  }
  for (const std::string& choice : summary.choices) {
    fmt::print("{}\n", printable(choice));
  }
  for (const Table& table : summary.tables) {
    constexpr std::size_t kLongest = 30;
    rows = {{table.name, ""}};
    for (const auto& [name, value] :
         std::span(table.entries).first(std::min(table.entries.size(), kLongest))) {
      rows.push_back({"  " + name, fmt::format("{:.4g}", value)});
    }
    fmt::print("\n{}{}", text_table(rows, 1),
               table.entries.size() > kLongest ? "  (--json gives the rest)\n" : "");
  }
}

}  // namespace gpclab::cli
