#include "report/figures/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "report/figures/swept_scores.hpp"
#include "report/file_names.hpp"
#include "report/statistics/rankings.hpp"

namespace gpclab {
namespace {

/// Cuts the positions of some series into runs that share a data set.
std::vector<std::vector<std::size_t>> by_dataset(const Results& results,
                                                 const std::vector<std::size_t>& positions) {
  std::vector<std::vector<std::size_t>> groups;
  for (const std::size_t k : positions) {
    if (groups.empty() ||
        results.series[groups.back()[0]].setting.dataset != results.series[k].setting.dataset) {
      groups.emplace_back();
    }
    groups.back().push_back(k);
  }
  return groups;
}

std::vector<const Series*> series_at(const Results& results,
                                     const std::vector<std::size_t>& positions) {
  std::vector<const Series*> found(positions.size());
  std::ranges::transform(positions, found.begin(),
                         [&](std::size_t k) { return &results.series[k]; });
  return found;
}

/// Requests every type of figure that might suit the study, in the order of the types. A request
/// that finds nothing to draw is dropped later.
std::vector<FigureRequest> suitable_requests(const Results& results, const ResultFolder& folder) {
  constexpr Index kFewestRows = 20;
  constexpr std::size_t kMostDatasets = 6;
  std::vector<std::size_t> all(results.series.size());
  std::iota(all.begin(), all.end(), 0);
  auto datasets = by_dataset(results, all);
  datasets.resize(std::min(datasets.size(), kMostDatasets));

  std::vector<FigureRequest> requests;
  const auto ask = [&](const char* type, const std::vector<std::size_t>& series,
                       std::size_t metric = 0) {
    requests.push_back({Registry().resolve(figure_option(), Config::plain(type)), series, metric});
  };
  const auto distance = find_metric(results, "mean_probability_error");
  for (const auto& own : datasets) {
    const std::size_t swept = numeric_sweeps(series_at(results, own), 3).size();
    const bool few = own.size() <= kMostLines;
    for (const std::size_t metric :
         swept > 0 ? std::set<std::size_t>{0, main_metric(results)} : std::set<std::size_t>()) {
      ask(swept > 1 ? "contours" : "sweep", own, metric);
    }
    if (distance && swept > 0) {
      ask(swept > 1 ? "maps" : "sweep", own, *distance);
    }
    ask("predictive", own);
    ask("map", own);
    if (few) {
      ask("probabilities", own);
      ask("relevance", own);
    }
    // Diagnostics for every data set would bury the rest.
    if (&own == datasets.data()) {
      if (own.size() > 2 && swept == 0 && few) {
        ask("error_time", own, distance.value_or(main_metric(results)));
      }
      if (few) {
        ask("tuning", own);
      }
      const Series& first = results.series[own[0]];
      if (const auto record = folder.load_success(first.keys.at(0));
          few && record && record->trial.test.size() * std::ssize(first.keys) >= kFewestRows) {
        ask("reliability", own);
        ask("rejection", own);
        ask("latent_histogram", {own[0]});
      }
    }
  }
  const std::vector<Schema>& kinds = figure_option().variants;
  std::ranges::stable_sort(requests, {}, [&](const FigureRequest& request) {
    return std::ranges::find(kinds, request.type(), &Schema::name);
  });
  return requests;
}

/// Says how to get the predictions on a grid that a figure lacks. It gives a command only if that
/// is known to work, since a run refuses such a figure for any data set that cannot have a grid.
std::string remedy_for_missing_grid(const Analysis& analysis, const Results& results,
                                    const ResultFolder& folder) {
  for (const FigureRequest& request : analysis.report.figures) {
    const std::optional<GridRequest> grid = request.grid_prediction();
    for (const std::size_t k : grid ? request.series : std::vector<std::size_t>()) {
      const Series& series = results.series[k];
      if (const auto need = series.features ? std::nullopt : grid->unmet_need({})) {
        return fmt::format("it needs data of {}, and a run that asks for the figure", *need);
      }
      if (series.features && grid->unmet_need(*series.features)) {
        return fmt::format("a run can supply it once the figure's 'dataset' leaves out '{}'",
                           series.setting.dataset);
      }
      if (series.features && series.features->numeric > 2 && grid->columns.empty() &&
          grid->view == GridRequest::View::map) {
        return "a run can supply it if the figure names its 'columns', or the kernel is 'sphere'";
      }
    }
  }
  std::string remedy = fmt::format("this run supplies it: gpclab run {} --out {}",
                                   shell_word(analysis.file.empty() ? "STUDY.yaml" : analysis.file),
                                   shell_word(folder.path().string()));
  for (const std::string& assignment : analysis.overrides) {
    remedy.append(" --set ").append(shell_word(assignment));
  }
  return remedy;
}

class FigurePlanner {
 public:
  FigurePlanner(const Analysis& analysis, const Results& results, const ResultFolder& folder)
      : results_(results),
        folder_(folder),
        remedy_(remedy_for_missing_grid(analysis, results, folder)) {}

  void add(const FigureRequest& request, bool asked) {
    static const std::map<std::string, Figures (*)(const PlotInput&)> plots{
        {"sweep", plot_sweep},
        {"contours", plot_contours},
        {"maps", plot_maps},
        {"error_time", plot_error_time},
        {"probabilities", plot_probabilities},
        {"latents", plot_latents},
        {"reliability", plot_reliability},
        {"rejection", plot_rejection},
        {"latent_histogram", plot_latent_histogram},
        {"probability_histogram", plot_probability_histogram},
        {"predictive", plot_predictive},
        {"map", plot_map},
        {"prior_draws", plot_prior_draws},
        {"likelihood", plot_likelihood},
        {"density", plot_density},
        {"joint", plot_joint},
        {"covariance", plot_covariance},
        {"hyperparameters", plot_hyperparameters},
        {"relevance", plot_relevance},
        {"tuning", plot_tuning}};
    const std::string& type = request.type();
    const Config* const title = request.options.find("title");
    const bool of_scores =
        type == "sweep" || type == "contours" || type == "maps" || type == "error_time";
    const std::string kind =
        of_scores ? fmt::format("{} {}", type, results_.metrics[request.metric].name) : type;
    for (const auto& positions : request.flag("together") ? std::vector(1, request.series)
                                                          : by_dataset(results_, request.series)) {
      // A figure that was asked for replaces the automatic one of its kind on that data set.
      const std::pair place(kind, results_.series[positions[0]].setting.dataset);
      if (asked) {
        for (const std::size_t k : positions) {
          asked_.emplace(kind, results_.series[k].setting.dataset);
        }
      } else if (asked_.contains(place)) {
        continue;
      }
      std::vector<std::string> ignored;
      if (std::ranges::all_of(positions, [&](std::size_t k) {
            return average_seconds(results_.series[k]).count == 0;
          })) {
        (asked ? plan.missing : ignored)
            .push_back(
                fmt::format("the figure '{}' on {}: no cell has a result", type, place.second));
        continue;
      }
      std::string caveat;
      for (Figure& figure :
           plots.at(type)({results_, folder_, request, series_at(results_, positions), remedy_,
                           asked ? plan.missing : ignored, caveat})) {
        figure.caption += caveat;
        plan.figures.push_back({names_.add(fmt::format("{} {}", kind, figure.subject)),
                                title != nullptr
                                    ? fmt::format("{} ({})", title->text(), figure.subject)
                                    : figure.subject,
                                std::move(figure), asked});
      }
    }
  }

  FigurePlan plan;

 private:
  const Results& results_;
  const ResultFolder& folder_;
  std::string remedy_;
  std::set<std::pair<std::string, std::string>> asked_;
  FileNames names_;
};

}  // namespace

FigurePlan plan_figures(const Analysis& analysis, const Results& results,
                        const ResultFolder& folder) {
  FigurePlanner planner(analysis, results, folder);
  for (const FigureRequest& request : analysis.report.figures) {
    planner.add(request, true);
  }
  for (const FigureRequest& request : analysis.report.automatic ? suitable_requests(results, folder)
                                                                : std::vector<FigureRequest>()) {
    planner.add(request, false);
  }
  return std::move(planner.plan);
}

}  // namespace gpclab
