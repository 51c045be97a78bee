#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "command_line.hpp"
#include "gpclab/base/parallel.hpp"
#include "interrupts.hpp"
#include "output.hpp"
#include "report/text_table.hpp"
#include "status_line.hpp"
#include "study/override.hpp"
#include "verdict.hpp"

namespace gpclab::cli {
namespace {

void print_plan(const Study& study, const ResultFolder& folder) {
  std::vector<std::vector<std::string>> rows{
      {"dataset", "method", "setting", "rows", "cells", "to do"}};
  Index total = 0;
  for (const Job& job : study.jobs) {
    Index missing = 0;
    for (Index split = 0; split < std::ssize(job.keys); ++split) {
      missing += folder.load_reusable(study, job, split) ? 0 : 1;
    }
    total += missing;
    rows.push_back({job.setting.dataset, job.setting.method, point_text(job.setting.point),
                    std::to_string(job.partition->source->data.size()),
                    std::to_string(job.keys.size()), std::to_string(missing)});
  }
  fmt::print("{}\nThe study is valid: {} cells, of which {} are to do.\n", text_table(rows, 3),
             study.cell_count(), total);
}

Exit conclude(const Study& study, const Results& results, const ResultFolder& folder) {
  const Exit exit = print_results(study, results, folder);
  if (results.interrupted && results.count(Status::skipped) > 0) {
    fmt::print(stderr, "interrupted with {} to do; the same command resumes\n",
               counted(results.count(Status::skipped), "cell"));
  }
  return interrupted ? Exit::interrupted : exit;
}

}  // namespace

Exit run_command(const Arguments& arguments) {
  std::string out;
  int threads = 0;
  bool dry_run = false;
  bool no_report = false;
  RunOptions options;
  std::vector<std::string> overrides;
  CommandLine line(
      "gpclab run STUDY.yaml [OPTION]...\n\n"
      "Checks a study, computes the cells that its result folder lacks, prints a summary\nand "
      "writes a report.");
  line.option("out", "DIR", out, "the result folder (default: results/STUDY)");
  line.option("set", "KEY=VALUE", overrides,
              "change the study, as in --set split.folds=5; repeatable");
  line.flag("dry-run", dry_run, "check the study and list its cells, without running them");
  line.flag("no-report", no_report, "write results.csv, but no report");
  line.flag("skip-crashed", options.skip_crashed,
            "leave out the cells that were running when an earlier run crashed");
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
  const Context context{.should_stop = [] { return interrupted.load(); },
                        .on_warning = print_warning};
  Study study = plan_study(config, file.parent_path(), registry, context);
  study.overrides = overrides;
  const ResultFolder folder(out.empty() ? "results" / file.stem() : std::filesystem::path(out));
  if (dry_run) {
    print_plan(study, folder);
    return Exit::done;
  }

  catch_interrupts();
  const auto lock = folder.lock(context);
  Results results;
  with_threads(threads, [&] {
    StatusLine status;
    options.on_progress = [&](const Progress& progress) {
      status.show(progress_bar(progress, status.elapsed_seconds()));
    };
    options.on_stuck = [&](const Results& so_far) {
      fmt::print(stderr, "\na cell does not stop when asked, so the run ends here\n");
      const Exit exit = conclude(study, so_far, folder);
      std::fflush(stdout);
      std::_Exit(static_cast<int>(exit));
    };
    results = run_study(study, folder, context, options);
  });
  const Exit exit = conclude(study, results, folder);
  if (!no_report && !interrupted) {
    with_threads(threads, [&] { print_report(study, results, folder, context); });
  }
  return exit;
}

}  // namespace gpclab::cli
