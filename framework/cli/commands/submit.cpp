// `gpclab submit` sends a study to a Slurm cluster.
#include <fmt/format.h>

#include <algorithm>

#include "gpclab/base/messages.hpp"
#include "gpclab/study/slurm.hpp"
#include "options/study_flags.hpp"
#include "output/output.hpp"

namespace gpclab::cli {
namespace {

void print_job(const SlurmJob& job) {
  std::string command = "sbatch";
  for (const std::string& argument : job.arguments) {
    command += " " + shell_word(argument);
  }
  fmt::print("# {}\n{}\n", printable(command), job.script);
}

}  // namespace

Exit submit_command(const Arguments& arguments) {
  SlurmOptions options{.program = own_command.front(),
                       .program_arguments = {own_command.begin() + 1, own_command.end()}};
  bool dry_run = false;
  CommandLine line(
      "gpclab submit STUDY.yaml [OPTION]...\n\n"
      "Sends a study to Slurm as a job array of shards, and a job that then writes the report.\n"
      "The same command later sends only the shards that are neither done nor under way.");
  StudyFlags flags(line);
  line.option("shards", "N", options.shards, "how many array tasks share the cells (default: 16)");
  line.threads(options.threads, "how many cores each task has (default: 1)");
  line.option("time", "TIME", options.time,
              "each task's time limit, as sbatch takes it (default: 4:00:00, or more if the "
              "methods expect to need it)");
  line.option("memory", "GB", options.gigabytes,
              "each task's memory (default: from the methods' own estimates)");
  line.option("throttle", "N", options.throttle,
              "how many tasks may run at once (default: as many as Slurm starts)");
  line.option("array-size", "N", options.array_size,
              "the highest index that the cluster allows in a job array (default: 1000)");
  line.option("sbatch", "OPTION", options.sbatch,
              "another option for sbatch, as in --sbatch=--partition=long; repeatable");
  line.flag("dry-run", dry_run, "print the jobs' scripts, without writing or sending them");
  const auto operands = line.parse(arguments, 1, 1);
  if (!operands) {
    return Exit::done;
  }
  options.skip_crashed = flags.skip_crashed;
  options.check();

  const std::filesystem::path file = StudyFlags::find(operands->front());
  const Context context{.on_warning = print_warning, .on_progress = [](const std::string& step) {
                          fmt::print("{}\n", printable(step));
                        }};
  const Study study = flags.load(file, options.threads, {.on_warning = print_warning});
  if (dry_run) {
    std::ranges::for_each(plan_slurm_jobs(study, flags.folder(file), options), print_job);
  } else {
    submit_to_slurm(study, flags.folder(file), options, context);
  }
  return Exit::done;
}

}  // namespace gpclab::cli
