#include "study/plan/grid_requests.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "study/fit/map_prediction.hpp"

namespace gpclab {
namespace {

std::vector<std::string> sphere_of(const Job& job, const Registry& registry) {
  return sphere_columns(job.method->resolved, registry, job.partition->source->data.inputs);
}

void request_automatic_grids(Job& job, const Registry& registry) {
  // With fewer rows, the contours of the figure `predictive` show as much as a map would.
  constexpr Index kFewestRowsOfMap = 1000;
  const FeatureCount features = job.partition->features();
  if (can_predict_grid(features)) {
    job.grids.emplace_back();
  }
  const GridRequest map{.view = GridRequest::View::map, .sphere = sphere_of(job, registry)};
  if (!map.sphere.empty() ||
      (features.numeric == 2 && job.partition->source->data.size() >= kFewestRowsOfMap)) {
    job.grids.push_back(map);
  }
}

void request_grid(Job& job, GridRequest grid, const Location& where, const Registry& registry) {
  if (const auto need = grid.unmet_need(job.partition->features())) {
    throw InputError(where, fmt::format("this figure needs {}, and '{}' has others", *need,
                                        job.setting.dataset));
  }
  if (grid.view == GridRequest::View::map) {
    grid.sphere = sphere_of(job, registry);
    try {
      map_features(job.partition->source->data.inputs,
                   grid.columns.empty() ? grid.sphere : grid.columns);
    } catch (const InputError& error) {
      throw InputError(where, fmt::format("{}: {}", job.setting.text(), error.what()));
    }
  }
  if (std::ranges::count(job.grids, grid.key(), &GridRequest::key) == 0) {
    job.grids.push_back(std::move(grid));
  }
}

}  // namespace

void request_grids(StudyPlan& study, const Registry& registry) {
  constexpr Index kMostUnasked = 8;
  std::map<std::string, Index> settings;
  for (const Job& job : study.jobs) {
    ++settings[job.setting.dataset];
  }
  for (Job& job : study.jobs) {
    if (study.report.automatic && settings[job.setting.dataset] <= kMostUnasked) {
      request_automatic_grids(job, registry);
    }
  }
  for (const FigureRequest& figure : study.report.figures) {
    const std::optional<GridRequest> grid = figure.grid_prediction();
    for (const std::size_t k : grid ? figure.series : std::vector<std::size_t>()) {
      request_grid(study.jobs[k], *grid, figure.options.location(), registry);
    }
  }
}

}  // namespace gpclab
