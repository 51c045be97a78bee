#include "study/expectation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include "base/text.hpp"

namespace gpclab {
namespace {

const Schema& expectation_schema() {
  static const Schema schema{
      .name = "expect",
      .description = "A figure that the study should reproduce.",
      .options = {Option::text("dataset", "It names one of the study's data sets.").required(),
                  Option::text("method", "It names one of the study's methods.").required(),
                  Option::text("metric", "It names one of the study's metrics.").required(),
                  Option::any("at", "Swept values, by path, that choose points of a sweep.")
                      .by_default("{}"),
                  Option::choice("over", "Which of several points to take.", {"min", "max"}),
                  Option::number("value", "The expected mean over the splits."),
                  Option::number("within", "The distance from it that still counts.").at_least(0),
                  Option::number("at_least", "A lower limit, in place of a value."),
                  Option::number("at_most", "An upper limit, in place of a value."),
                  Option::text("source", "Where the figure comes from.").by_default("''")}};
  return schema;
}

void require_known(const char* what, const Config& name, const std::set<std::string>& known) {
  if (!known.contains(name.text())) {
    throw InputError(name.location(),
                     unknown_name(what, name.text(), {known.begin(), known.end()}));
  }
}

/// Numbers match to the six digits that tables show.
bool matches(const SweepPoint& point, const Config::Entry& wanted) {
  const auto entry = std::ranges::find(point, wanted.key, &Config::Entry::key);
  if (entry == point.end()) {
    return false;
  }
  if (entry->value.is_number() && wanted.value.is_number()) {
    return std::abs(entry->value.number() - wanted.value.number()) <=
           5e-6 * std::abs(wanted.value.number());
  }
  const Config* const type =
      entry->value.is_map() && wanted.value.is_scalar() ? entry->value.find("type") : nullptr;
  return value_text(type != nullptr ? *type : entry->value) == value_text(wanted.value);
}

std::vector<std::size_t> choose_series(const Config& entry, const std::vector<Setting>& settings) {
  std::set<std::string> datasets;
  std::set<std::string> methods;
  std::set<std::string> paths;
  std::vector<std::size_t> chosen;
  for (std::size_t k = 0; k < settings.size(); ++k) {
    const Setting& setting = settings[k];
    datasets.insert(setting.dataset);
    methods.insert(setting.method);
    std::ranges::transform(setting.point, std::inserter(paths, paths.end()), &Config::Entry::key);
    if (setting.dataset == entry.at("dataset").text() &&
        setting.method == entry.at("method").text() &&
        std::ranges::all_of(entry.at("at").entries(),
                            [&](const auto& wanted) { return matches(setting.point, wanted); })) {
      chosen.push_back(k);
    }
  }
  require_known("dataset", entry.at("dataset"), datasets);
  require_known("method", entry.at("method"), methods);
  for (const Config::Entry& wanted : entry.at("at").entries()) {
    require_known("swept path", Config::plain(wanted.key, wanted.where), paths);
  }
  if (chosen.empty()) {
    throw InputError(entry.at("at").location(), "no point of the method's sweeps has these values");
  }
  if (chosen.size() > 1 && entry.find("over") == nullptr) {
    throw InputError(entry.location(),
                     fmt::format("{} points of a sweep match; choose one with 'at', or add "
                                 "'over: min' or 'over: max'",
                                 chosen.size()));
  }
  return chosen;
}

void read_claim(const Config& entry, Expectation& expectation) {
  const auto has = [&](const char* key) { return entry.find(key) != nullptr; };
  if (has("value") != has("within") || has("value") == (has("at_least") || has("at_most"))) {
    throw InputError(
        entry.location(),
        "an expectation gives either 'value' and 'within', or 'at_least' or 'at_most'");
  }
  if (has("value")) {
    const double value = entry.at("value").number();
    const double within = entry.at("within").number();
    expectation.lowest = value - within;
    expectation.highest = value + within;
    expectation.claim = fmt::format("{} ± {}", value, within);
    return;
  }
  constexpr double kUnlimited = std::numeric_limits<double>::infinity();
  expectation.lowest = has("at_least") ? entry.at("at_least").number() : -kUnlimited;
  expectation.highest = has("at_most") ? entry.at("at_most").number() : kUnlimited;
  if (expectation.lowest > expectation.highest) {
    throw InputError(entry.location(), "'at_least' is above 'at_most'");
  }
  if (has("at_least") && has("at_most")) {
    expectation.claim = fmt::format("{} to {}", expectation.lowest, expectation.highest);
  } else {
    expectation.claim = has("at_least") ? fmt::format("at least {}", expectation.lowest)
                                        : fmt::format("at most {}", expectation.highest);
  }
}

}  // namespace

Expectation read_expectation(const Config& written, const std::vector<Setting>& settings,
                             const std::vector<std::string>& metrics, const Registry& registry) {
  const Config entry = registry.resolve(expectation_schema(), written);
  const std::string& metric = entry.at("metric").text();
  require_known("metric", entry.at("metric"), {metrics.begin(), metrics.end()});
  const Config* const over = entry.find("over");
  const Setting named{entry.at("dataset").text(), entry.at("method").text(),
                      entry.at("at").entries()};
  Expectation expectation{
      .series = choose_series(entry, settings),
      .metric = static_cast<std::size_t>(std::ranges::find(metrics, metric) - metrics.begin()),
      .takes_least = over != nullptr && over->text() == "min",
      .subject =
          fmt::format("{}: {}{}", named.text(), over != nullptr ? over->text() + " " : "", metric),
      .source = entry.at("source").text()};
  read_claim(entry, expectation);
  return expectation;
}

}  // namespace gpclab
