#include "study/run/slurm_requests.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/files.hpp"
#include "base/memory.hpp"
#include "gpclab/base/parallel.hpp"
#include "gpclab/model/estimator.hpp"
#include "study/run/slurm_commands.hpp"

namespace gpclab::slurm {
namespace {

/// Estimates the memory of the program, the data and a cell on each thread, and adds a quarter.
double estimated_gigabytes(const StudyPlan& study, int threads) {
  double largest = 0;
  with_threads(threads, [&] {
    for (const Job& job : study.jobs) {
      largest = std::max(largest, job.memory().bytes);
    }
  });
  return std::ceil((1.25 * (threads * largest + resident_bytes()) + 0.3e9) / 1e8) / 10;
}

double longest_shard_seconds(const StudyPlan& study, Index shards, const CellCosts& costs) {
  std::vector<double> seconds(shards);
  for (std::size_t j = 0; const std::vector<Index>& cells : assign_shards(study, shards, costs)) {
    for (const Index shard : cells) {
      seconds[shard] += std::min(costs[j] / operations_per_second(), study.time_limit());
    }
    ++j;
  }
  return std::ranges::max(seconds);
}

std::string default_time(double expected_seconds) {
  constexpr double kMargin = 3;
  constexpr double kFewestHours = 4;
  constexpr double kMostHours = 24 * 365;
  return fmt::format("{:.0f}:00:00", std::clamp(std::ceil(kMargin * expected_seconds / 3600),
                                                kFewestHours, kMostHours));
}

std::vector<std::string> those_set(std::vector<std::string> variables) {
  std::erase_if(variables,
                [](const std::string& name) { return std::getenv(name.c_str()) == nullptr; });
  return variables;
}

std::string chosen_clusters(std::vector<std::string>& arguments) {
  // sbatch takes the singular too.
  const auto singular = take_option(arguments, "--cluster");
  if (const auto plural = take_option(arguments, "--clusters", 'M'); plural || singular) {
    return plural ? *plural : *singular;
  }
  for (const char* name : {"SBATCH_CLUSTERS", "SLURM_CLUSTERS"}) {
    if (const char* const value = std::getenv(name)) {
      return value;
    }
  }
  return "";
}

/// Slurm takes only one of these three.
bool asks_for_memory(std::vector<std::string> arguments) {
  return take_option(arguments, "--mem") || take_option(arguments, "--mem-per-cpu") ||
         take_option(arguments, "--mem-per-gpu");
}

}  // namespace

Requests::Requests(SlurmOptions given, const StudyPlan& study, const CellCosts& costs)
    : options(std::move(given)),
      clusters(chosen_clusters(options.sbatch)),
      longest_seconds(longest_shard_seconds(study, options.shards, costs)),
      // With SBATCH_WAIT, the report would be sent only after the shards had ended.
      overriding_variables(
          those_set({"SBATCH_ARRAY_INX", "SBATCH_CPUS_PER_GPU", "SBATCH_JOB_NAME",
                     "SBATCH_NO_REQUEUE", "SBATCH_OPEN_MODE", "SBATCH_TIMELIMIT", "SBATCH_WAIT"})) {
  const std::vector<std::string> memory_variables =
      those_set({"SBATCH_MEM_PER_CPU", "SBATCH_MEM_PER_GPU", "SBATCH_MEM_PER_NODE"});
  if (options.gigabytes > 0 && asks_for_memory(options.sbatch)) {
    throw InputError("give the memory with --memory or with --sbatch, but not with both");
  }
  if (options.gigabytes > 0) {
    std::ranges::copy(memory_variables, std::back_inserter(overriding_variables));
  } else if (memory_variables.empty() && !asks_for_memory(options.sbatch)) {
    options.gigabytes = estimated_gigabytes(study, options.threads);
  }
  for (const std::string& name : overriding_variables) {
    warnings.push_back(
        fmt::format("the variable {} is ignored, since submit has its own setting for that", name));
  }

  // The plan rests on these two, so it must know of them.
  options.time = take_option(options.sbatch, "--time", 't').value_or(options.time);
  if (const auto cores = take_option(options.sbatch, "--cpus-per-task", 'c')) {
    options.sbatch.push_back("--cpus-per-task=" + *cores);
    warnings.push_back(fmt::format("each task reserves {} cores, and uses the {} of --threads",
                                   *cores, options.threads));
  }
  if (options.time.empty()) {
    options.time = default_time(longest_seconds);
  }
  // To Slurm, a limit of 0 means none.
  if (const double limit = parse_time(options.time);
      limit > 0 && limit * options.threads < longest_seconds) {
    warnings.push_back(fmt::format(
        "the longest shard may need {:.0f} minutes on one core, which is beyond --time={}; allow "
        "more time, or use more shards",
        std::ceil(longest_seconds / 60), options.time));
  }
  if (options.program.empty()) {
    options.program = library_file().parent_path().parent_path() / "bin" / "gpclab";
  }
}

}  // namespace gpclab::slurm
