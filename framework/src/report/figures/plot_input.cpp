#include "report/figures/plot_input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/statistics/rankings.hpp"

namespace gpclab {

std::set<std::string> constant_paths(const std::vector<const Series*>& series) {
  std::set<std::string> paths;
  for (const Config::Entry& entry : series[0]->setting.point) {
    if (std::ranges::all_of(series,
                            [&](const Series* other) { return other->setting.is_at({entry}); })) {
      paths.insert(entry.key);
    }
  }
  return paths;
}

std::optional<std::size_t> find_metric(const Results& results, std::string_view name) {
  const auto found = std::ranges::find(results.metrics, name, &MetricColumn::name);
  return found == results.metrics.end()
             ? std::nullopt
             : std::optional<std::size_t>(found - results.metrics.begin());
}

bool PlotInput::shows_distance() const { return !metric().distance.empty(); }

std::string PlotInput::swept_text(const Setting& setting) const {
  SweepPoint point = setting.point;
  std::erase_if(point, [&](const Config::Entry& entry) { return constant.contains(entry.key); });
  // The last part of a path will do, unless another has it too or it says nothing by itself.
  for (Config::Entry& entry : point) {
    const std::string last = entry.key.substr(entry.key.rfind('.') + 1);
    const auto ends_alike = [&](const Config::Entry& other) { return other.key.ends_with(last); };
    if (last != "type" && last != "value" && !setting.owners.contains(entry.key) &&
        std::ranges::count_if(setting.point, ends_alike) == 1) {
      entry.key = last;
    }
  }
  return point_text(setting.labelled(point));
}

std::string PlotInput::name(const Series& one) const {
  const std::string values = swept_text(one.setting);
  return one.setting.method + (values.empty() ? "" : " ") + values;
}

std::vector<const Series*> PlotInput::shown_series() const {
  if (series.size() <= kMostLines) {
    return series;
  }
  const std::set<const Series*> own(series.begin(), series.end());
  std::vector<const Series*> shown;
  for (const ComparisonGroup& group : comparison_groups(results)) {
    for (const GroupMember& each : group.members) {
      if (shown.size() < kMostLines && own.contains(each.series)) {
        shown.push_back(each.series);
      }
    }
  }
  if (shown.empty()) {
    shown.assign(series.begin(), series.begin() + kMostLines);
  }
  note_omitted_settings(shown.size(), series.size());
  return shown;
}

std::vector<Record> PlotInput::records(const Series& one) const {
  std::vector<Record> found;
  for (const std::string& key : one.keys) {
    if (auto record = folder.load_success(key)) {
      found.push_back(std::move(*record));
    }
  }
  return found;
}

std::vector<StoredGrid> PlotInput::stored_grids(const std::vector<const Series*>& all) const {
  const GridRequest wanted = request.grid_prediction().value();
  std::vector<StoredGrid> grids;
  for (const Series* one : all) {
    if (const auto need = one->features ? wanted.unmet_need(*one->features) : std::nullopt) {
      const auto [numeric, text] = *one->features;
      report_missing(
          fmt::format("it needs {} and no other, and the data has {}{}", *need,
                      counted(numeric, "numeric feature"),
                      text > 0 ? fmt::format(" and {} of categories or text", text) : ""));
      continue;
    }
    const std::string own = name(*one);
    const auto record = folder.load_success(one->keys.at(0));
    if (!record) {
      report_missing(fmt::format("{} has no result on the first split", own));
    } else if (const auto found = record->grids.find(wanted.key()); found == record->grids.end()) {
      report_missing(fmt::format("the cell of {} does not store it; {}", own, remedy));
    } else if (!found->second.why_empty.empty()) {
      report_missing(fmt::format("{} cannot supply it: {}", own, found->second.why_empty));
    } else {
      const Targets& train = record->trial.train;
      const Index kept = found->second.train.rows();
      grids.push_back(
          {one->setting.method, own, fmt::format("{}, {}", dataset(), own), found->second,
           kept > 0 && kept < train.size() ? train.select(stored_rows(train.size())) : train});
    }
  }
  return grids;
}

void PlotInput::note(const std::string& sentence) const {
  caveat += caveat.find(sentence) == std::string::npos ? sentence : "";
}

void PlotInput::note_omitted_settings(std::size_t shown, std::size_t settings) const {
  note(fmt::format(" Only {} of {} settings are drawn; 'method' and 'at' choose others.", shown,
                   settings));
}

void PlotInput::report_missing(const std::string& reason) const {
  std::string message = fmt::format("the figure '{}' on {}: {}", request.type(), dataset(), reason);
  if (missing.empty() || missing.back() != message) {
    missing.push_back(std::move(message));
  }
}

}  // namespace gpclab
