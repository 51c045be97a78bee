#include "study/results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/csv.hpp"
#include "study/names.hpp"

namespace gpclab {
namespace {

/// The paths of all sweeps, in order of appearance.
std::vector<std::string> swept_paths(const std::vector<Series>& all) {
  std::vector<std::string> paths;
  for (const Series& series : all) {
    for (const Config::Entry& entry : series.setting.point) {
      if (std::ranges::find(paths, entry.key) == paths.end()) {
        paths.push_back(entry.key);
      }
    }
  }
  return paths;
}

std::string number_field(const std::optional<double>& number) {
  return number ? fmt::format("{}", *number) : "";
}

std::string message_field(const CellResult& cell) {
  std::vector<std::string> messages = cell.warnings;
  if (!cell.error.empty()) {
    messages.insert(messages.begin(), cell.error);
  }
  return csv_field(fmt::to_string(fmt::join(messages, "; ")));
}

}  // namespace

std::string Setting::text() const {
  return fmt::format("{} / {}{}{}", dataset, method, point.empty() ? "" : " / ", point_text(point));
}

Index Results::count(Status status) const {
  Index total = 0;
  for (const Series& each : series) {
    total += std::ranges::count(each.cells, status, &CellResult::status);
  }
  return total;
}

std::string Results::csv() const {
  const std::vector<std::string> paths = swept_paths(series);
  std::string text;
  const auto write = [&](const std::vector<std::string>& row) {
    text += fmt::format("{}\n", fmt::join(row, ","));
  };
  std::vector<std::string> row{"dataset", "method", "split"};
  std::ranges::transform(paths, std::back_inserter(row), csv_field);
  row.insert(row.end(), {"status", "seconds"});
  std::ranges::transform(metrics, std::back_inserter(row), csv_field, &MetricColumn::name);
  row.insert(row.end(), {"evidence_kind", "evidence_std_error", "message"});
  write(row);

  for (const auto& [setting, cells] : series) {
    for (std::size_t split = 0; split < cells.size(); ++split) {
      const CellResult& cell = cells[split];
      row = {csv_field(setting.dataset), csv_field(setting.method), std::to_string(split + 1)};
      for (const std::string& path : paths) {
        const auto entry = std::ranges::find(setting.point, path, &Config::Entry::key);
        row.push_back(entry != setting.point.end() ? csv_field(value_text(entry->value)) : "");
      }
      row.insert(row.end(), {std::string(name_of(cell.status)), number_field(cell.seconds)});
      for (std::size_t m = 0; m < metrics.size(); ++m) {
        row.push_back(cell.scores.empty() ? "" : number_field(cell.scores[m]));
      }
      row.emplace_back(cell.evidence ? name_of(cell.evidence->kind) : "");
      row.push_back(cell.evidence ? number_field(cell.evidence->std_error) : "");
      row.push_back(message_field(cell));
      write(row);
    }
  }
  return text;
}

}  // namespace gpclab
