#include "study/run/study.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/files.hpp"
#include "study/plan/override.hpp"
#include "study/run/runner.hpp"
#include "study/store/stored_results.hpp"

namespace gpclab {
namespace {

/// Gives a study that lacks `datasets` an entry for each data set in memory.
Config with_default_datasets(const Config& study, const std::vector<NamedData>& data) {
  if (data.empty() || !study.is_map() || study.find("datasets") != nullptr) {
    return study;
  }
  Config datasets = Config::map({});
  for (const NamedData& each : data) {
    datasets = datasets.with(each.name, Config::quoted(each.name));
  }
  return study.with("datasets", datasets);
}

std::shared_ptr<Study::State> planned_state(const Config& written, const Registry& registry,
                                            const StudyOptions& options, const Context& context) {
  Config config = with_default_datasets(written, options.data);
  for (const std::string& assignment : options.overrides) {
    config = apply_override(config, assignment);
  }
  const auto components = std::make_shared<Registry>(registry);
  const auto folder = std::filesystem::path(written.location().file).parent_path();
  StudyPlan plan = plan_study(config, folder, *components, context, options.data);
  plan.overrides = options.overrides;
  return std::make_shared<Study::State>(Study::State{components, std::move(plan)});
}

void require_valid(const Shard& shard) {
  if (shard.index < 0 || shard.index >= shard.count || shard.count > Shard::kMost) {
    throw InputError(
        fmt::format("there is no shard {} of {}; they count from 0, and there may be up to {}",
                    shard.index, shard.count, Shard::kMost));
  }
}

}  // namespace

Study::Study(const Config& written, const Registry& registry, const StudyOptions& options,
             const Context& context)
    : state_(planned_state(written, registry, options, context)) {}

Study Study::load(const std::filesystem::path& file, const Registry& registry,
                  const StudyOptions& options, const Context& context) {
  const auto state = planned_state(Config::load(file), registry, options, context);
  if (options.data.empty()) {
    state->file = file;
  }
  return Study(state);
}

const Config& Study::config() const { return state_->plan.config; }

std::vector<SettingWork> Study::work(const std::filesystem::path& folder,
                                     const Shard& shard) const {
  require_valid(shard);
  const ResultFolder results(folder);
  const auto shards =
      shards_to_do(state_->plan, results, shard.count, stored_costs(state_->plan, results));
  std::vector<SettingWork> all;
  for (std::size_t j = 0; const Job& job : state_->plan.jobs) {
    all.push_back({job.setting, job.partition->source->data.size(), std::ssize(job.keys),
                   std::ranges::count(shards[j++], shard.index)});
  }
  return all;
}

StoredResults Study::run(const std::filesystem::path& folder, const RunOptions& options,
                         const Context& context) const {
  require_valid(options.shard.value_or(Shard()));
  const ResultFolder files(folder);
  const std::shared_ptr<const FolderLock> lock =
      files.lock(context, options.shard ? Access::shared : Access::exclusive);
  const Analysis& analysis = state_->plan;
  const auto stored = [&](Results results, bool keep_lock) {
    return StoredResults(std::make_shared<const StoredResults::State>(
        StoredResults::State{.registry = state_->registry,
                             .analysis = analysis,
                             .folder = files,
                             .manifest_hash = files.manifest_hash(),
                             .results = std::move(results),
                             .is_shard = options.shard.has_value(),
                             .lock = keep_lock ? lock : nullptr}));
  };
  RunnerOptions runner{options.skip_crashed, options.shard, options.on_progress};
  if (options.on_stuck) {
    // The run still has the lock then, so these results must share it in order to write.
    runner.on_stuck = [&](const Results& so_far) { options.on_stuck(stored(so_far, true)); };
  }
  return stored(run_study(state_->plan, files, context, runner), options.keep_lock);
}

std::optional<std::filesystem::path> find_bundled_study(const std::string& name) {
  const std::filesystem::path file = shared_folder() / "studies" / name;
  std::error_code unknown;
  return is_regular_file(file, unknown) ? std::optional(file) : std::nullopt;
}

}  // namespace gpclab
