#include "study/run/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <tuple>

#include "base/memory.hpp"
#include "gpclab/base/parallel.hpp"
#include "study/run/watchdog.hpp"
#include "study/score/scoring.hpp"

namespace gpclab {
namespace {

struct Cell {
  const Job* job;
  Index split;
  CellResult* result;
  /// The number of runs that ended abruptly while this cell was running.
  std::size_t crashes = 0;
  /// How many cells of its size may run at once. It is 0 if not even one fits in memory.
  Index concurrency = 0;

  [[nodiscard]] const std::string& key() const { return job->keys[split]; }
  /// Cells of one batch run together. A cell comes after the one whose hyperparameters it takes.
  /// Those suspected of a crash come last and alone, so that another crash identifies the cause.
  [[nodiscard]] auto batch() const {
    return std::tuple(job->method->depth(), crashes, concurrency);
  }
};

Index concurrency_of(const Job& job, double room) {
  const MemoryNeed need = job.memory();
  if (need.refusal()) {
    return 0;
  }
  const double bytes = std::max(need.bytes, need.peak_bytes);
  return static_cast<Index>(
      std::clamp(room / (bytes + 1), 1.0, static_cast<double>(thread_count())));
}

Record out_of_time(double limit, bool stopped) {
  return {.trial = {.summary = {.status = Status::failed}},
          .error = fmt::format("it exceeded the time limit of {:g} s{}", limit,
                               stopped ? "" : ", and did not stop when asked"),
          .fit_seconds = limit,
          .exceeded_limit = limit};
}

class Runner {
 public:
  Runner(const StudyPlan& study, const ResultFolder& folder, const Context& context,
         const RunnerOptions& options)
      : study_(study),
        folder_(folder),
        context_(context),
        options_(options),
        results_(study.blank_results()) {}

  Results run() && {
    folder_.begin(study_);
    reuse_stored();
    note_crashes();
    if (!missing_.empty()) {
      folder_.remove_results();
    }
    schedule();
    advance(0, 0);
    try {
      Watchdog watchdog([&] { return stopping(); }, [&](const auto& stuck) { abandon(stuck); });
      for (auto batch = missing_.begin(); batch != missing_.end();) {
        const auto end = std::ranges::upper_bound(missing_, batch->batch(), {}, &Cell::batch);
        run_batch(batch - missing_.begin(), end - missing_.begin(), watchdog);
        batch = end;
      }
    } catch (const Cancelled&) {
      results_.interrupted = true;
    }
    if (first_error_) {
      std::rethrow_exception(first_error_);
    }
    return finished(std::move(results_));
  }

 private:
  [[nodiscard]] Index position(const Job& job) const { return &job - study_.jobs.data(); }

  [[nodiscard]] bool stopping() const {
    return has_error_ || (context_.should_stop && context_.should_stop());
  }

  void reuse_stored() {
    const Shard shard = options_.shard.value_or(Shard());
    const auto shards = assign_shards(study_, shard.count, stored_costs(study_, folder_));
    std::vector<Cell> cells;
    for (std::size_t j = 0; j < study_.jobs.size(); ++j) {
      for (Index split = 0; CellResult & result : results_.series[j].cells) {
        if (shards[j][split] == shard.index) {
          result.error = "the run was interrupted";
          result.interrupted = true;
          cells.push_back({&study_.jobs[j], split, &result});
        } else {
          result.elsewhere = true;
        }
        ++split;
      }
    }
    progress_.total = std::ssize(cells);
    parallel_for(std::ssize(cells), [&](Index k) {
      const Cell& cell = cells[k];
      if (const auto record =
              stopping() ? std::nullopt : folder_.load_reusable(study_, *cell.job, cell.split)) {
        *cell.result = score(*record, study_.metrics);
        cell.result->reused = true;
        folder_.unmark(cell.key());  // A run may have been killed just after saving it.
      }
    });
    // In a shuffled order, the time of the cells done so far predicts that of the rest.
    for (const Index k : RandomStream().permutation(std::ssize(cells))) {
      if (!cells[k].result->reused) {
        missing_.push_back(cells[k]);
      }
    }
  }

  void note_crashes() {
    const auto crashes = folder_.crashes();
    for (Cell& cell : missing_) {
      if (const auto found = crashes.find(cell.key()); found != crashes.end()) {
        cell.crashes = found->second;
        cell.result->error = "it was running when an earlier run crashed or was killed";
        cell.result->interrupted = !options_.skip_crashed;
        context_.warn(fmt::format(
            "{}, split {}: {}; {}", cell.job->setting.text(), cell.split + 1, cell.result->error,
            options_.skip_crashed ? "it is skipped"
                                  : "it will be tried last, unless you pass --skip-crashed"));
      }
    }
    std::erase_if(missing_,
                  [&](const Cell& cell) { return options_.skip_crashed && cell.crashes > 0; });
  }

  /// Within a batch the largest cells start first, so that the last to finish are short.
  void schedule() {
    const double room = memory_limit() - resident_bytes();
    std::vector<Index> concurrency(study_.jobs.size());  // At first, 1 marks a job with work.
    for (const Cell& cell : missing_) {
      concurrency[position(*cell.job)] = 1;
    }
    parallel_for(std::ssize(concurrency), [&](Index j) {
      concurrency[j] = concurrency[j] > 0 && !stopping() ? concurrency_of(study_.jobs[j], room) : 1;
    });
    for (Cell& cell : missing_) {
      cell.concurrency = cell.crashes > 0 ? 1 : concurrency[position(*cell.job)];
      total_cost_ += cell.job->cost();
    }
    std::ranges::stable_sort(
        missing_, {}, [](const Cell& cell) { return std::pair(cell.batch(), -cell.job->cost()); });
    progress_.done = progress_.total - std::ssize(missing_);
  }

  /// Threads that have no cell of their own help with the linear algebra of the others.
  void run_batch(std::size_t begin, std::size_t end, Watchdog& watchdog) {
    std::atomic<std::size_t> next = begin;
    parallel_for(std::max<Index>(missing_[begin].concurrency, 1), [&](Index /*worker*/) {
      for (std::size_t k = next++; k < end; k = next++) {
        if (stopping()) {
          throw Cancelled();
        }
        run_cell(k, watchdog);
        advance(1, missing_[k].job->cost() / total_cost_);
      }
    });
  }

  /// An error in writing to the folder, such as a full disk, stops the other cells too.
  void run_cell(std::size_t k, Watchdog& watchdog) {
    const Cell& cell = missing_[k];
    try {
      folder_.mark(cell.key());
      const CellResult result = compute(k, watchdog);
      const std::scoped_lock held(lock_);
      *cell.result = result;
    } catch (const Cancelled&) {
      folder_.unmark(cell.key());
      throw;
    } catch (...) {
      const std::scoped_lock held(lock_);
      first_error_ = first_error_ ? first_error_ : std::current_exception();
      has_error_ = true;
    }
    folder_.unmark(cell.key());
  }

  CellResult compute(std::size_t k, Watchdog& watchdog) const {
    const Cell& cell = missing_[k];
    const Job& job = *cell.job;
    std::optional<Record> source;
    if (job.source && !(source = folder_.load_success(study_.jobs[*job.source].keys[cell.split]))) {
      return {.error = missing_source_message(results_, results_.series[position(job)])};
    }
    Sample sample = job.partition->sample(cell.split);
    const TrialRequest request{
        .fit = {.train = sample.train, .source = source ? &source->trial.summary : nullptr},
        .test = &sample.test,
        .wants_leave_one_out = study_.needs_leave_one_out(),
        .grids = cell.split == 0 ? job.grids : std::vector<GridRequest>(),
        .becomes_json = true};
    using Clock = Watchdog::Clock;
    const double limit = study_.time_limit();
    const auto deadline = std::isinf(limit)
                              ? Clock::time_point::max()
                              : Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                                   std::chrono::duration<double>(limit));
    const Watchdog::Watch watch(watchdog, k, deadline);
    Record record;
    try {
      record = run_trial(
          *job.method->estimator, request,
          {job.random(cell.split), [&] { return stopping() || Clock::now() > deadline; }});
    } catch (const Cancelled&) {
      if (Clock::now() <= deadline) {
        throw;
      }
      record = out_of_time(limit, true);
    }
    record.trial.truth = std::move(sample.truth);
    folder_.save(job, cell.split, record);
    return score(record, study_.metrics);
  }

  void advance(Index finished, double fraction) {
    const std::scoped_lock held(lock_);
    progress_.done += finished;
    progress_.fraction += fraction;
    if (options_.on_progress && progress_.total > 0) {  // A shard may have no cells.
      options_.on_progress(progress_);
    }
  }

  [[nodiscard]] Results finished(Results results) const {
    if (!options_.shard) {
      add_distances(results, folder_, context_);
      folder_.finish(results);
    }
    return results;
  }

  void abandon(const std::vector<Watchdog::Stuck>& stuck) {
    if (!options_.on_stuck) {
      return;
    }
    const std::scoped_lock held(lock_);
    results_.interrupted = true;
    try {
      for (const auto& [k, past_deadline] : stuck) {
        const Cell& cell = missing_[k];
        folder_.unmark(cell.key());
        cell.result->error = "the run was interrupted, and this cell did not stop when asked";
        if (past_deadline) {
          const Record record = out_of_time(study_.time_limit(), false);
          *cell.result = score(record, study_.metrics);
          folder_.save(*cell.job, cell.split, record);
        }
      }
      options_.on_stuck(finished(results_));
    } catch (const std::exception& error) {
      context_.warn(error.what());
      options_.on_stuck(results_);
    }
  }

  const StudyPlan& study_;
  const ResultFolder& folder_;
  const Context& context_;
  const RunnerOptions& options_;
  std::vector<Cell> missing_;
  double total_cost_ = 0;
  std::atomic<bool> has_error_ = false;

  std::mutex lock_;  // It guards all the members below.
  Results results_;
  Progress progress_;
  std::exception_ptr first_error_;
};

}  // namespace

Results run_study(const StudyPlan& study, const ResultFolder& folder, const Context& context,
                  const RunnerOptions& options) {
  return Runner(study, folder, context, options).run();
}

}  // namespace gpclab
