#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "base/text.hpp"
#include "command_line.hpp"
#include "gpclab/base/parallel.hpp"
#include "report/statistics.hpp"
#include "report/terminal.hpp"
#include "report/text_table.hpp"
#include "status_line.hpp"
#include "study/override.hpp"

namespace gpclab::cli {
namespace {

std::atomic<bool> interrupted = false;

/// The first signal asks the cells to stop; a second ends the process at once.
void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int caught) {
      interrupted = true;
      std::signal(caught, SIG_DFL);
    });
  }
}

void print_plan(const Study& study, const ResultFolder& folder) {
  std::vector<std::vector<std::string>> rows{
      {"dataset", "method", "setting", "rows", "cells", "to do"}};
  Index total = 0;
  for (const Job& job : study.jobs) {
    const auto missing = std::ranges::count_if(job.keys, [&](const std::string& key) {
      return !folder.load_success(key, study.needs_leave_one_out());
    });
    total += missing;
    rows.push_back({job.setting.dataset, job.setting.method, point_text(job.setting.point),
                    std::to_string(job.partition->source->data.size()),
                    std::to_string(job.keys.size()), std::to_string(missing)});
  }
  fmt::print("{}\nThe study is valid: {} cells, of which {} are to do.\n", text_table(rows, 3),
             study.cell_count(), total);
}

Exit print_results(const Study& study, const Results& results, const ResultFolder& folder) {
  for (const std::string& line : trouble_lines(results)) {
    fmt::print(stderr, "{}\n", line);
  }
  fmt::print("{}", summary_table(results));
  if (!study.reference.empty()) {
    fmt::print("\n{}", distance_table(results));
  }
  if (!study.expectations.empty()) {
    fmt::print("\n{}", expectation_table(study.expectations, results));
  }
  Index reused = 0;
  for (const Series& series : results.series) {
    reused += std::ranges::count(series.cells, true, &CellResult::reused);
  }
  const Index failed = results.count(Status::failed);
  const Index skipped = results.count(Status::skipped);
  fmt::print("\n{} cells: {} computed, {} reused, {} failed. Results are in {}\n",
             study.cell_count(), study.cell_count() - reused - failed - skipped, reused, failed,
             printable((folder.path() / "results.csv").string()));
  if (results.interrupted) {
    fmt::print(stderr, "interrupted with {} cells to do; the same command resumes\n", skipped);
    return Exit::interrupted;
  }
  const bool as_expected = std::ranges::all_of(
      study.expectations, [&](const Expectation& each) { return judge(each, results).met; });
  return failed == 0 && as_expected ? Exit::done : Exit::failed;
}

}  // namespace

Exit run_command(const Arguments& arguments) {
  std::string out;
  int threads = 0;
  bool dry_run = false;
  std::vector<std::string> overrides;
  CommandLine line(
      "gpclab run STUDY.yaml [OPTION]...\n\n"
      "Checks a study, computes the cells that its result folder lacks, and prints a summary.");
  line.option("out", "DIR", out, "the result folder (default: results/STUDY)");
  line.option("set", "KEY=VALUE", overrides,
              "change the study, as in --set split.folds=5; repeatable");
  line.flag("dry-run", dry_run, "check the study and list its cells, without running them");
  line.threads(threads);
  const auto operands = line.parse(arguments, 1, 1);
  if (!operands) {
    return Exit::done;
  }

  const std::filesystem::path file = operands->front();
  Config config = Config::load(file);
  for (const std::string& assignment : overrides) {
    config = apply_override(config, assignment);
  }
  Registry registry;
  registry.load_default_plugins();
  const Context context{.should_stop = [] { return interrupted.load(); }};
  const Study study = plan_study(config, file.parent_path(), registry, context);
  const ResultFolder folder(out.empty() ? "results" / file.stem() : std::filesystem::path(out));
  if (dry_run) {
    print_plan(study, folder);
    return Exit::done;
  }

  catch_interrupts();
  Results results;
  with_threads(threads, [&] {
    StatusLine status;
    results = run_study(study, folder, context, [&](const Progress& progress) {
      status.show(progress_bar(progress, status.elapsed_seconds()));
    });
  });
  return print_results(study, results, folder);
}

}  // namespace gpclab::cli
