#include "gpclab/study/slurm.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>
#include <utility>

#include "base/files.hpp"
#include "base/text.hpp"
#include "study/run/slurm_commands.hpp"
#include "study/run/slurm_requests.hpp"
#include "study/run/study.hpp"
#include "study/store/report_files.hpp"

namespace gpclab {
namespace {

const std::filesystem::path& file_for_jobs(const Study& study) {
  if (study.state().file.empty()) {
    throw InputError("the jobs of a cluster need the study and its data in files, not in memory");
  }
  return study.state().file;
}

/// Keeps the costs of an earlier submission, since its shards may still be under way.
CellCosts costs_for(const StudyPlan& study, const ResultFolder& folder) {
  const CellCosts stored = stored_costs(study, folder);
  return stored.empty() ? estimate_costs(study) : stored;
}

/// Returns the shards, counted from 1, that have a cell to compute.
std::set<Index> unfinished_shards(const StudyPlan& study, const ResultFolder& folder, Index count,
                                  const CellCosts& costs) {
  std::set<Index> unfinished;
  for (const std::vector<Index>& job : shards_to_do(study, folder, count, costs)) {
    for (const Index shard : job) {
      unfinished.insert(shard + 1);
    }
  }
  return unfinished;
}

/// Task i of an array computes the shard offset + i.
struct ShardArray {
  Index offset;
  std::vector<Index> tasks{};

  [[nodiscard]] std::string file() const {
    return offset == 0 ? "shards.sh" : fmt::format("shards-{}.sh", offset + 1);
  }
  [[nodiscard]] std::string shards() const {
    std::vector<Index> all = tasks;
    std::ranges::for_each(all, [&](Index& task) { task += offset; });
    return slurm::ranges(all);
  }
};

/// The name of the jobs identifies their folder, and their comment identifies the cells of each
/// task. From those, a later submission can tell what is still under way.
class Submission {
 public:
  /// The options must have been checked.
  Submission(const Study& study, const std::filesystem::path& folder, const SlurmOptions& options)
      : study_(study.state().plan),
        file_(absolute(file_for_jobs(study))),
        folder_(weakly_canonical(absolute(folder))),
        costs_(costs_for(study_, folder_)),
        requests_(options, study_, costs_),
        options_(requests_.options),
        clusters_(requests_.clusters),
        name_("gpclab-" + checksum(folder_.path().string())),
        missing_(unfinished_shards(study_, folder_, options_.shards, costs_)) {
    std::string cells = std::to_string(options_.shards);
    for (const Job& job : study_.jobs) {
      cells += job.keys.front();
    }
    comment_ = checksum(cells);
  }

  [[nodiscard]] std::vector<SlurmJob> jobs() const {
    std::vector<SlurmJob> all;
    std::set<std::string> arrays;
    for (const ShardArray& array : shard_arrays()) {
      all.push_back(shard_job(array, arrays));
      // Only Slurm can give an array its number.
      arrays.insert(arrays.empty() ? "ARRAY" : fmt::format("ARRAY{}", arrays.size() + 1));
    }
    all.push_back(report_job(arrays));
    return all;
  }

  std::string send(const Context& context) {
    std::ranges::for_each(requests_.warnings, [&](const auto& text) { context.warn(text); });
    std::set<std::string> arrays = skip_queued_shards(context);
    auto lock = folder_.lock(context, Access::shared);
    folder_.begin(study_);
    create_directories(logs());
    store_costs(study_, folder_, costs_);
    for (const ShardArray& array : shard_arrays()) {
      const std::string number = send(shard_job(array, arrays), context);
      arrays.insert(number);
      context.progress(
          fmt::format("Job {} computes shards {} of {}, each with {}--time={}.", number,
                      array.shards(), options_.shards,
                      options_.gigabytes > 0 ? fmt::format("{:g} GB and ", options_.gigabytes) : "",
                      options_.time));
    }
    if (!missing_.empty()) {
      context.progress(
          fmt::format("The longest shard is expected to take up to {} on one core.",
                      counted(std::lround(std::min(std::ceil(requests_.longest_seconds / 60), 1e9)),
                              "minute")));
    } else if (arrays.empty()) {
      context.progress("Every cell is done.");
    }
    lock.reset();  // The report needs the lock, and sbatch may have been told to wait for it.
    std::string job = send(report_job(arrays), context);
    context.progress(
        fmt::format("Job {} writes the report. The logs are in {}", job, logs().string()));
    return job;
  }

 private:
  [[nodiscard]] std::filesystem::path logs() const { return folder_.path() / "slurm"; }

  /// Returns the job's number. A job can wait only for one on its own cluster, so the first job
  /// decides where the rest go.
  std::string send(const SlurmJob& job, const Context& context) {
    write_atomically(job.arguments.back(), job.script);
    const slurm::JobId sent = slurm::submit(job.arguments, requests_.overriding_variables, context);
    if (!sent.cluster.empty()) {
      clusters_ = sent.cluster;
      write_atomically(logs() / "cluster", sent.cluster + "\n");
    }
    return sent.number;
  }

  /// Looks on the cluster that this folder's jobs last went to, and then on the local one. All that
  /// is under way is on one cluster, since new jobs join it there.
  [[nodiscard]] std::vector<slurm::Task> queued_tasks(const Context& context) const {
    const std::string last(trim(content_if_any(logs() / "cluster")));
    std::vector<slurm::Task> tasks;
    try {
      tasks = last.empty() ? tasks : slurm::queued(name_, last, context);
    } catch (const std::runtime_error& error) {
      throw InputError({(logs() / "cluster").string()},
                       fmt::format("cannot ask the cluster {} for this folder's jobs ({}); if none "
                                   "is left there, delete this file",
                                   last, error.what()));
    }
    return tasks.empty() ? slurm::queued(name_, "", context) : tasks;
  }

  /// Leaves out the shards that are under way, and returns their arrays.
  std::set<std::string> skip_queued_shards(const Context& context) {
    std::set<std::string> arrays;
    for (const auto& [array, index, comment] : queued_tasks(context)) {
      const std::size_t plus = std::min(comment.find('+'), comment.size());
      if (comment.substr(0, plus) != comment_) {
        throw InputError(
            {folder_.path().string()},
            fmt::format("job {} is filling this folder from another study or number of shards; "
                        "wait for it, or run: scancel --name={}{}",
                        array.number, name_,
                        array.cluster.empty() ? "" : " --clusters=" + array.cluster));
      }
      missing_.erase(std::strtol(comment.c_str() + plus, nullptr, 10) + index);
      if (arrays.insert(array.number).second) {
        context.progress(fmt::format("Job {} is still under way{}, and keeps its shards.",
                                     array.number,
                                     array.cluster.empty() ? "" : " on " + array.cluster));
      }
      if (std::exchange(clusters_, array.cluster) != array.cluster && !requests_.clusters.empty()) {
        context.warn("the new jobs go to the cluster of those that are under way");
      }
    }
    return arrays;
  }

  [[nodiscard]] std::vector<ShardArray> shard_arrays() const {
    std::vector<ShardArray> arrays;
    for (const Index shard : missing_) {
      const Index offset = (shard - 1) / options_.array_size * options_.array_size;
      if (arrays.empty() || arrays.back().offset != offset) {
        arrays.push_back({offset});
      }
      arrays.back().tasks.push_back(shard - offset);
    }
    return arrays;
  }

  /// All that may hold a user's text goes to sbatch as arguments, never into a script's header.
  [[nodiscard]] SlurmJob job(slurm::Script script, const std::string& file, const char* log,
                             const std::set<std::string>& awaited) const {
    std::vector<std::string> arguments{slurm::output_option(logs(), log)};
    if (!clusters_.empty()) {
      arguments.push_back("--clusters=" + clusters_);
    }
    arguments.insert(arguments.end(), options_.sbatch.begin(), options_.sbatch.end());
    arguments.push_back(logs() / file);
    if (!awaited.empty()) {
      script.requests.push_back(fmt::format("--dependency=afterany:{}", fmt::join(awaited, ":")));
    }
    return {std::move(arguments), script.text()};
  }

  [[nodiscard]] slurm::Script script(std::vector<std::string> command) const {
    command.insert(command.begin(), options_.program_arguments.begin(),
                   options_.program_arguments.end());
    command.insert(command.begin(), options_.program);
    command.insert(command.end(), {"--threads", std::to_string(options_.threads)});
    slurm::Script script{.requests = {"--job-name=" + name_, "--time=" + options_.time,
                                      fmt::format("--cpus-per-task={}", options_.threads),
                                      "--ntasks=1", "--requeue", "--open-mode=append"},
                         .command = std::move(command)};
    if (options_.gigabytes > 0) {
      script.requests.push_back(
          fmt::format("--mem={:.0f}M", std::ceil(options_.gigabytes * 1e9 / 0x1p20)));
      script.variables.push_back(fmt::format("GPCLAB_MEMORY={}", options_.gigabytes));
    }
    return script;
  }

  /// Slurm throttles each array by itself, so a throttled one waits for the `earlier` ones.
  [[nodiscard]] SlurmJob shard_job(const ShardArray& array,
                                   const std::set<std::string>& earlier) const {
    slurm::Script run = script({"run", file_, "--out", folder_.path()});
    for (const std::string& assignment : study_.overrides) {
      run.command.push_back("--set=" + assignment);
    }
    if (options_.skip_crashed) {
      run.command.emplace_back("--skip-crashed");
    }
    const std::string offset = array.offset == 0 ? "" : fmt::format("+{}", array.offset);
    run.expanded = fmt::format(
        R"(--shard "{}/{}")",
        offset.empty() ? "$SLURM_ARRAY_TASK_ID" : fmt::format("$((SLURM_ARRAY_TASK_ID{}))", offset),
        options_.shards);
    const bool is_throttled = options_.throttle > 0;
    run.requests.push_back(fmt::format("--array={}{}", slurm::ranges(array.tasks),
                                       is_throttled ? fmt::format("%{}", options_.throttle) : ""));
    run.requests.push_back("--comment=" + comment_ + offset);
    return job(std::move(run), array.file(), "%A-%a.log",
               is_throttled ? earlier : std::set<std::string>());
  }

  /// This job runs however the shards end, and then says which cells are missing.
  [[nodiscard]] SlurmJob report_job(const std::set<std::string>& arrays) const {
    slurm::Script report = script({"report", folder_.path()});
    for (const Config& path : study_.config.at("plugin_path").as_list()) {
      report.command.insert(report.command.end(), {"--plugin", file_.parent_path() / path.text()});
    }
    return job(std::move(report), "report.sh", "report-%j.log", arrays);
  }

  const StudyPlan& study_;
  std::filesystem::path file_;
  ResultFolder folder_;
  CellCosts costs_;
  slurm::Requests requests_;
  const SlurmOptions& options_;
  /// The clusters that the next job may go to.
  std::string clusters_;
  std::string name_;
  std::set<Index> missing_;
  std::string comment_;
};

}  // namespace

void SlurmOptions::check() const {
  if (threads < 1) {
    throw InputError("--threads takes a number of at least 1");
  }
  if (shards < 1 || shards > Shard::kMost) {
    throw InputError(fmt::format("--shards takes a number from 1 to {}", Shard::kMost));
  }
  if (!(gigabytes >= 0 && gigabytes < 1e6)) {
    throw InputError("--memory takes a number of gigabytes");
  }
  if (throttle < 0 || array_size < 1) {
    throw InputError(fmt::format("{} takes a number of at least 1",
                                 throttle < 0 ? "--throttle" : "--array-size"));
  }
  if (!time.empty()) {
    slurm::parse_time(time);
  }
  for (const std::string& option : sbatch) {
    for (const char* own :
         {"--array", "-a", "--comment", "--dependency", "-d", "--job-name", "-J"}) {
      if (option.starts_with(own)) {
        throw InputError(
            fmt::format("--sbatch cannot pass {}, which submit needs for itself", own));
      }
    }
  }
}

std::vector<SlurmJob> plan_slurm_jobs(const Study& study, const std::filesystem::path& folder,
                                      const SlurmOptions& options) {
  options.check();
  return Submission(study, folder, options).jobs();
}

std::string submit_to_slurm(const Study& study, const std::filesystem::path& folder,
                            const SlurmOptions& options, const Context& context) {
  options.check();
  return Submission(study, folder, options).send(context);
}

}  // namespace gpclab
