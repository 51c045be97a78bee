#include "report/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/text.hpp"
#include "report/statistics.hpp"
#include "report/text_table.hpp"
#include "study/comparison.hpp"

namespace gpclab {
namespace {

constexpr std::size_t kLongestSweepShown = 12;

/// The runs of settings that share a data set and a method.
std::vector<std::span<const Series>> sweeps(const Results& results) {
  std::vector<std::span<const Series>> runs;
  for (auto begin = results.series.begin(); begin != results.series.end();) {
    const auto end = std::find_if(begin, results.series.end(), [&](const Series& other) {
      return other.setting.dataset != begin->setting.dataset ||
             other.setting.method != begin->setting.method;
    });
    runs.emplace_back(begin, end);
    begin = end;
  }
  return runs;
}

/// The part of a sweep point that is not a number in the method: what is compared, not optimised.
std::string choices_of(const Setting& setting) {
  SweepPoint choices = setting.point;
  std::erase_if(choices, [](const Config::Entry& entry) {
    return entry.value.is_number() && entry.key != "seed" && !entry.key.starts_with("split.") &&
           !entry.key.starts_with("dataset.");
  });
  return Config::map(choices).json();
}

/// Every setting but, of a long sweep, only the best by the first metric for each set of choices.
std::vector<const Series*> shown_series(const Results& results) {
  const auto merit = [&](const Series& series) {
    const Average score = average_score(series, 0);
    return std::pair(score.count,
                     results.metrics.front().higher_is_better ? score.mean : -score.mean);
  };
  std::vector<const Series*> shown;
  for (const std::span<const Series> sweep : sweeps(results)) {
    std::map<std::string, std::size_t> places;
    for (const Series& series : sweep) {
      const auto [place, is_new] = places.emplace(choices_of(series.setting), shown.size());
      if (is_new || sweep.size() <= kLongestSweepShown) {
        shown.push_back(&series);
      } else if (merit(series) > merit(*shown[place->second])) {
        shown[place->second] = &series;
      }
    }
  }
  return shown;
}

std::size_t metric_count(const Results& results) {
  return results.metrics.size() - (results.reference.empty() ? 0 : kDistanceNames.size());
}

std::vector<std::string> summary_row(const Series& series, std::size_t metrics) {
  std::vector<double> seconds;
  for (const CellResult& cell : series.cells) {
    if (!cell.scores.empty()) {
      seconds.push_back(cell.seconds);
    }
  }
  const Average time = average(seconds);
  const bool complete = seconds.size() == series.cells.size();
  std::vector<std::string> row{series.setting.dataset, series.setting.method,
                               point_text(series.setting.point),
                               complete ? std::to_string(time.count)
                                        : fmt::format("{} of {}", time.count, series.cells.size())};
  for (std::size_t m = 0; m < metrics; ++m) {
    const Average score = average_score(series, m);
    const bool partial = score.count > 0 && score.count < time.count;
    row.push_back(time.count == 0
                      ? "-"
                      : score.text() + (partial ? fmt::format(" ({} cells)", score.count) : ""));
  }
  row.push_back(time.count == 0 ? "-" : fmt::format("{:.3f}", time.mean));
  return row;
}

/// Counts the cells for which `message` gives text, and quotes the first.
void add_trouble(std::vector<std::string>& lines, std::span<const Series> sweep,
                 std::string_view label, const auto& message) {
  std::string first;
  Index count = 0;
  Index cells = 0;
  for (const Series& series : sweep) {
    for (std::size_t split = 0; split < series.cells.size(); ++split, ++cells) {
      const std::string text = message(series.cells[split]);
      if (!text.empty() && count++ == 0) {
        first = fmt::format("{}: {}, split {}: {}", label, series.setting.text(), split + 1, text);
      }
    }
  }
  if (count > 0) {
    lines.push_back(printable(
        count == 1 ? first : fmt::format("{} [the first of {} in {} cells]", first, count, cells)));
  }
}

}  // namespace

std::string summary_table(const Results& results) {
  std::vector<std::vector<std::string>> rows{{"dataset", "method", "setting", "cells"}};
  for (std::size_t m = 0; m < metric_count(results); ++m) {
    rows[0].push_back(results.metrics[m].name);
  }
  rows[0].emplace_back("seconds");
  const std::vector<const Series*> shown = shown_series(results);
  for (const Series* series : shown) {
    rows.push_back(summary_row(*series, metric_count(results)));
  }
  const std::string note =
      fmt::format("A sweep of over {} points shows only its best numbers by {}.\n",
                  kLongestSweepShown, results.metrics.front().name);
  return text_table(rows, 3) + (shown.size() < results.series.size() ? note : "");
}

std::string distance_table(const Results& results) {
  std::vector<std::vector<std::string>> rows{{"dataset", "method", "setting", "evidence error",
                                              "(MC error)", "mean p error", "(MC error)",
                                              "max p error", "KL", "hyperparameters"}};
  for (const Series* series : shown_series(results)) {
    const auto mean = [&](Distance column, int digits) -> std::string {
      const Average found = average_score(*series, metric_count(results) + column);
      return found.count > 0 ? fmt::format("{:#.{}g}", found.mean, digits) : "";
    };
    const Average same = average_score(*series, metric_count(results) + kSameHyperparameters);
    if (series->setting.method != results.reference && same.count > 0) {
      rows.push_back({series->setting.dataset, series->setting.method,
                      point_text(series->setting.point), mean(kEvidenceError, 3),
                      mean(kReferenceEvidenceError, 2), mean(kMeanProbabilityError, 2),
                      mean(kReferenceProbabilityError, 2), mean(kMaxProbabilityError, 2),
                      mean(kKlDivergence, 2), same.mean < 1 ? "differ" : ""});
    }
  }
  if (rows.size() == 1) {
    return "";
  }
  return fmt::format(
      "Mean distances from '{}', each beside that method's own Monte Carlo error:\n{}",
      printable(results.reference), text_table(rows, 3));
}

std::string expectation_table(const std::vector<Expectation>& expectations,
                              const Results& results) {
  std::vector<std::vector<std::string>> rows{{"", "figure", "expected", "measured", "source"}};
  for (const Expectation& expectation : expectations) {
    const Verdict verdict = judge(expectation, results);
    rows.push_back(
        {verdict.met ? "met" : "MISSED", expectation.subject, expectation.claim,
         verdict.measured ? fmt::format("{:.6g}", *verdict.measured) : "cells lack a value",
         expectation.source});
  }
  return text_table(rows, rows.front().size());
}

std::vector<std::string> trouble_lines(const Results& results) {
  std::vector<std::string> lines;
  for (const std::span<const Series> sweep : sweeps(results)) {
    add_trouble(lines, sweep, "failed", [](const CellResult& cell) {
      return cell.status == Status::failed ? cell.error : "";
    });
    add_trouble(lines, sweep, "skipped", [&](const CellResult& cell) {
      return cell.status == Status::skipped && !results.interrupted ? cell.error : "";
    });
    add_trouble(lines, sweep, "not converged", [](const CellResult& cell) -> std::string {
      if (cell.status != Status::not_converged) {
        return "";
      }
      return cell.warnings.empty() ? "no reason given"
                                   : fmt::to_string(fmt::join(cell.warnings, "; "));
    });
    add_trouble(lines, sweep, "warning", [](const CellResult& cell) {
      return cell.status == Status::converged ? fmt::to_string(fmt::join(cell.warnings, "; ")) : "";
    });
  }
  return lines;
}

}  // namespace gpclab
