#include "study/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "gpclab/base/parallel.hpp"

namespace gpclab {
namespace {

struct Cell {
  const Job* job;
  Index split;
  CellResult* result;

  /// Cubic in the rows, but the smaller terms count at the sizes of most studies.
  [[nodiscard]] double cost() const { return std::pow(job->partition->source->data.size(), 2.5); }
};

CellResult score(const Record& record, const std::vector<NamedMetric>& metrics) {
  CellResult result{.status = record.trial.summary.status,
                    .seconds = record.fit_seconds + record.predict_seconds,
                    .evidence = record.trial.summary.log_evidence,
                    .error = record.error,
                    .warnings = record.warnings};
  for (std::size_t m = 0; m < metrics.size() && result.status != Status::failed; ++m) {
    try {
      result.scores.push_back(metrics[m].metric->score(record.trial));
    } catch (const std::exception& error) {
      result.status = Status::failed;
      result.error = fmt::format("the metric '{}' failed: {}", metrics[m].name, error.what());
      result.scores.clear();
    }
  }
  return result;
}

/// The cells without a stored success, largest first so that the last to finish are short. Equals
/// are shuffled, so that those done so far tell the time of the rest.
std::vector<Cell> reuse_stored(const Study& study, const ResultFolder& folder, Results& results,
                               const Context& context) {
  std::vector<Cell> cells;
  for (std::size_t j = 0; j < study.jobs.size(); ++j) {
    for (Index split = 0; split < std::ssize(study.jobs[j].keys); ++split) {
      cells.push_back({&study.jobs[j], split, &results.series[j].cells[split]});
    }
  }
  parallel_for(std::ssize(cells), [&](Index k) {
    const Cell& cell = cells[k];
    const bool stopping = context.should_stop && context.should_stop();
    const auto record = stopping ? std::nullopt : folder.load(cell.job->keys[cell.split]);
    if (record && !record->failed()) {
      *cell.result = score(*record, study.metrics);
      cell.result->reused = true;
    }
  });
  std::vector<Cell> missing;
  for (const Index k : RandomStream().permutation(std::ssize(cells))) {
    if (!cells[k].result->reused) {
      missing.push_back(cells[k]);
    }
  }
  std::ranges::stable_sort(missing, std::greater(), &Cell::cost);
  return missing;
}

void compute(const Cell& cell, const Study& study, const ResultFolder& folder,
             const Context& context) {
  context.checkpoint();
  const Job& job = *cell.job;
  const Dataset train = job.partition->train(cell.split);
  const Dataset test = job.partition->test(cell.split);
  const Record record =
      run_trial(*job.estimator, {{train}, &test, study.needs_leave_one_out()},
                {.random = job.random(cell.split), .should_stop = context.should_stop});
  folder.save(job, cell.split, record);
  *cell.result = score(record, study.metrics);
}

}  // namespace

Results run_study(const Study& study, const ResultFolder& folder, const Context& context,
                  const std::function<void(const Progress&)>& on_progress) {
  Results results;
  for (const NamedMetric& each : study.metrics) {
    results.metrics.push_back({each.name, each.metric->higher_is_better()});
  }
  for (const Job& job : study.jobs) {
    results.series.push_back(
        {job.setting,
         std::vector(job.keys.size(), CellResult{.error = "the run was interrupted"})});
  }
  folder.begin(study);
  const std::vector<Cell> missing = reuse_stored(study, folder, results, context);

  double total_cost = 0;
  for (const Cell& cell : missing) {
    total_cost += cell.cost();
  }
  std::mutex lock;
  Progress progress{study.cell_count() - std::ssize(missing), study.cell_count()};
  const auto advance = [&](Index cells, double fraction) {
    const std::scoped_lock held(lock);
    progress.done += cells;
    progress.fraction += fraction;
    if (on_progress) {
      on_progress(progress);
    }
  };
  advance(0, 0);
  try {
    parallel_for(std::ssize(missing), [&](Index k) {
      compute(missing[k], study, folder, context);
      advance(1, missing[k].cost() / total_cost);
    });
  } catch (const Cancelled&) {
    // The cells that did not finish keep their rows, marked as skipped.
  }
  folder.finish(results);
  return results;
}

}  // namespace gpclab
