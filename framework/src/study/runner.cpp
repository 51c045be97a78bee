#include "study/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "gpclab/base/parallel.hpp"
#include "study/comparison.hpp"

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

std::vector<Cell> all_cells(const Study& study, Results& results) {
  std::vector<Cell> cells;
  for (std::size_t j = 0; j < study.jobs.size(); ++j) {
    for (Index split = 0; split < std::ssize(study.jobs[j].keys); ++split) {
      cells.push_back({&study.jobs[j], split, &results.series[j].cells[split]});
    }
  }
  return cells;
}

/// The cells without a stored success, largest first so that the last to finish are short. Equals
/// are shuffled, so that those done so far tell the time of the rest.
std::vector<Cell> reuse_stored(const std::vector<Cell>& cells, const Study& study,
                               const ResultFolder& folder, const Context& context) {
  parallel_for(std::ssize(cells), [&](Index k) {
    const Cell& cell = cells[k];
    const bool stopping = context.should_stop && context.should_stop();
    if (const auto record = stopping ? std::nullopt
                                     : folder.load_success(cell.job->keys[cell.split],
                                                           study.needs_leave_one_out())) {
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
  std::optional<Record> source;
  if (job.source) {
    const Job& other = study.jobs[*job.source];
    source = folder.load_success(other.keys[cell.split]);
    if (!source) {
      cell.result->error = fmt::format(
          "the method '{}', whose hyperparameters it takes, has no result", other.setting.method);
      return;
    }
  }
  Sample sample = job.partition->sample(cell.split);
  const FitRequest fit{.train = sample.train, .source = source ? &source->trial.summary : nullptr};
  Record record =
      run_trial(*job.method->estimator, {fit, &sample.test, study.needs_leave_one_out()},
                {.random = job.random(cell.split), .should_stop = context.should_stop});
  record.trial.truth = std::move(sample.truth);
  folder.save(job, cell.split, record);
  *cell.result = score(record, study.metrics);
}

void add_distances(const Cell& cell, const Study& study, const ResultFolder& folder) {
  if (cell.result->scores.empty()) {
    return;
  }
  Distances distances;
  if (cell.job->reference) {
    const auto own = folder.load_success(cell.job->keys[cell.split]);
    const auto reference = folder.load_success(study.jobs[*cell.job->reference].keys[cell.split]);
    if (own && reference) {
      distances = compare(own->trial, reference->trial);
      if (reference->trial.summary.status != Status::converged &&
          cell.job->setting.method != study.reference) {
        cell.result->warnings.emplace_back(
            "its distances are from a reference that did not converge");
      }
    }
  }
  cell.result->scores.insert(cell.result->scores.end(), distances.begin(), distances.end());
}

}  // namespace

Results run_study(const Study& study, const ResultFolder& folder, const Context& context,
                  const std::function<void(const Progress&)>& on_progress) {
  Results results{.metrics = study.columns(), .reference = study.reference};
  for (const Job& job : study.jobs) {
    results.series.push_back(
        {job.setting,
         std::vector(job.keys.size(), CellResult{.error = "the run was interrupted"})});
  }
  folder.begin(study);
  const std::vector<Cell> cells = all_cells(study, results);
  std::vector<Cell> missing = reuse_stored(cells, study, folder, context);

  double total_cost = 0;
  for (const Cell& cell : missing) {
    total_cost += cell.cost();
  }
  std::mutex lock;
  Progress progress{study.cell_count() - std::ssize(missing), study.cell_count()};
  const auto advance = [&](Index finished, double fraction) {
    const std::scoped_lock held(lock);
    progress.done += finished;
    progress.fraction += fraction;
    if (on_progress) {
      on_progress(progress);
    }
  };
  advance(0, 0);
  try {
    // A cell waits for the one whose hyperparameters it takes, so they run in stages.
    const auto depth = [](const Cell& cell) { return cell.job->method->depth(); };
    std::ranges::stable_sort(missing, {}, depth);
    for (auto stage = missing.begin(); stage != missing.end();) {
      const auto end = std::ranges::upper_bound(missing, depth(*stage), {}, depth);
      parallel_for(end - stage, [&](Index k) {
        compute(stage[k], study, folder, context);
        advance(1, stage[k].cost() / total_cost);
      });
      stage = end;
    }
  } catch (const Cancelled&) {
    results.interrupted = true;
  }
  if (!study.reference.empty()) {
    parallel_for(std::ssize(cells), [&](Index k) { add_distances(cells[k], study, folder); });
  }
  folder.finish(results);
  return results;
}

}  // namespace gpclab
