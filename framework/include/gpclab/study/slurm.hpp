// Sends a study to a Slurm cluster, as an array of shards and a job that then writes the report.
// This is what `gpclab submit` does. The jobs read the study's file, so it must come from
// Study::load and have no data in memory.
#pragma once

#include "gpclab/study/study.hpp"

namespace gpclab {

struct SlurmOptions {
  /// The number of array tasks that share the cells.
  Index shards = 16;
  /// The number of cores of each task.
  int threads = 1;
  /// The time limit of each task, as sbatch takes it. If it is empty, it is four hours, or three
  /// times the estimate for the longest shard if that is more.
  std::string time{};
  /// The memory of each task. If it is 0, it comes from the methods' own estimates, unless `sbatch`
  /// or a variable such as SBATCH_MEM_PER_CPU asks for memory.
  double gigabytes = 0;
  /// Further options for sbatch, such as "--partition=long".
  std::vector<std::string> sbatch{};
  /// Whether to leave out the cells that were running when an earlier run crashed.
  bool skip_crashed = false;
  /// The command line program that the jobs run. By default it is the one installed with this
  /// library.
  std::filesystem::path program{};
  /// What the program needs before a command, as Python needs "-m" and "gpclab".
  std::vector<std::string> program_arguments{};
  /// The most tasks that may run at once. If it is 0, there is no limit.
  Index throttle = 0;
  /// The highest index that the cluster allows in an array, which is its MaxArraySize less 1. More
  /// shards than this are sent as several arrays.
  Index array_size = 1000;

  /// Throws InputError at a mistake. The functions below call it too.
  void check() const;
};

struct SlurmJob {
  /// The arguments of sbatch. The last is the path at which the script is written.
  std::vector<std::string> arguments;
  std::string script;
};

/// Returns the jobs that would be sent, without writing anything or asking Slurm.
std::vector<SlurmJob> plan_slurm_jobs(const Study& study, const std::filesystem::path& folder,
                                      const SlurmOptions& options = {});

/// Sends the shards that are neither done nor under way, and then the report's job, whose number it
/// returns. It tells the context's `on_progress` of each job as soon as Slurm has accepted it.
std::string submit_to_slurm(const Study& study, const std::filesystem::path& folder,
                            const SlurmOptions& options = {}, const Context& context = {});

}  // namespace gpclab
