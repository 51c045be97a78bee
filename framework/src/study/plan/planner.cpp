// Checks a study as it was written, and expands it into jobs.
#include "study/plan/grid_requests.hpp"
#include "study/plan/study_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "data/kernel_matrix.hpp"
#include "gpclab/base/parallel.hpp"
#include "study/plan/column_ranges.hpp"
#include "study/plan/data_checks.hpp"
#include "study/plan/selection.hpp"
#include "study/plan/source_values.hpp"
#include "study/score/metric_choice.hpp"
#include "study/store/provenance.hpp"

namespace gpclab {
namespace {

constexpr Index kMostCells = 1'000'000;

/// Runs `step`, and gives any InputError from it a subject and, if it has none, a place.
auto with_subject(const std::string& subject, const Location& where, const auto& step) {
  try {
    return step();
  } catch (const InputError& error) {
    const auto message = fmt::format("{} ({})", error.what(), subject);
    throw error.located() ? InputError(message) : InputError(where, message);
  }
}

/// Keeps a swept value from taking the name of a column that all results have.
void rename(SweepPoint& point, const char* from, const char* to) {
  if (const auto entry = std::ranges::find(point, from, &Config::Entry::key);
      entry != point.end()) {
    entry->key = to;
  }
}

class Planner {
 public:
  Planner(const Config& config, std::filesystem::path folder, const Registry& registry,
          const Context& context, const std::vector<NamedData>& in_memory)
      : study_{{config, config.location().file}},
        folder_(std::move(folder)),
        registry_(registry),
        context_(context) {
    for (const NamedData& each : in_memory) {
      if (!in_memory_.emplace(each.name, &each).second) {
        throw InputError(fmt::format("two data sets in memory are named '{}'", each.name));
      }
    }
    context_.on_warning = [this, context](const std::string& message) {
      if (std::ranges::count(study_.notices, message) == 0) {
        context.warn(study_.notices.emplace_back(message));
      }
    };
  }

  StudyPlan plan() && {
    // The cheap checks come first, so that a misspelt key does not wait for large files.
    if (const Config* const metrics = study_.config.find("metrics")) {
      study_.read_metrics(*metrics, registry_);
    }
    methods_ = read_methods(study_.config.at("methods"), registry_);
    references_.resize(methods_.size());
    for (const Config& name : study_.reference_methods()) {
      match_reference(name);
    }
    if (const Config* const only = study_.config.find("only")) {
      read_restrictions(*only);
    }
    const std::vector<Swept> schemes = read_schemes();
    if (!in_memory_.empty()) {
      require_all_data_used();
    }
    for (const Config::Entry& dataset : named_entries(study_.config.at("datasets"))) {
      for (Swept& variant : expand_sweeps(dataset.value, "dataset")) {
        rename(variant.point, "dataset", "dataset.file");
        add_jobs(dataset.key, variant, schemes);
      }
    }
    if (study_.metrics.empty()) {
      study_.read_metrics(default_metrics(target_kinds()), registry_);
    }
    for (const NamedMetric& each : study_.metrics) {
      libraries_of(Metric::kKind, {each.resolved});
    }
    std::vector<Setting> settings(study_.jobs.size());
    std::ranges::transform(study_.jobs, settings.begin(), &Job::setting);
    study_.read_requests(settings, registry_);
    request_grids(study_, registry_);
    return std::move(study_);
  }

 private:
  /// Returns the hashes of the files and libraries behind some resolved components, and notes the
  /// libraries for the manifest.
  std::string libraries_of(const char* kind, const std::vector<Config>& components) {
    std::set<std::string> hashes;
    for (const Config& resolved : components) {
      const Registry::Dependencies used = registry_.dependencies(kind, resolved);
      for (const auto& [name, file] : used.files) {
        hashes.insert(hashed(file).hash);
      }
      for (const Registry::Entry* entry : used.entries) {
        const Library library =
            entry->library ? *entry->library : hashed(file_of_code(entry->factory));
        hashes.insert(library.hash);
        study_.libraries[library.file.filename().string()] = library.hash;
      }
    }
    return fmt::to_string(fmt::join(hashes, " "));
  }

  Library hashed(const std::filesystem::path& file) {
    std::string& hash = file_hashes_[file];
    return {file, hash = hash.empty() ? content_hash(read_file(file)) : hash};
  }

  [[nodiscard]] std::vector<TargetKind> target_kinds() const {
    std::vector<TargetKind> kinds(study_.jobs.size());
    std::ranges::transform(study_.jobs, kinds.begin(), [](const Job& job) {
      return job.partition->source->data.targets.kind();
    });
    return kinds;
  }

  /// For each method, finds the one sweep point of a reference method that agrees with its own.
  void match_reference(const Config& name) {
    std::set<std::string> names;
    std::vector<std::shared_ptr<const Method>> points;
    std::vector<std::size_t> positions;
    for (std::size_t m = 0; m < methods_.size(); ++m) {
      names.insert(methods_[m]->name);
      if (methods_[m]->name == name.text()) {
        points.push_back(methods_[m]);
        positions.push_back(m);
      }
    }
    if (points.empty()) {
      throw InputError(name.location(),
                       unknown_name("method", name.text(), {names.begin(), names.end()}));
    }
    SweepIndex index = index_points(points);
    for (std::size_t m = 0; m < methods_.size(); ++m) {
      if (const auto matches = index.agreeing(methods_[m]->point, 2); matches.size() == 1) {
        references_[m].push_back(positions[matches[0]]);
      } else {
        context_.warn(fmt::format(
            "'{}' is not compared where it matches no single sweep point of the reference",
            methods_[m]->name));
      }
    }
  }

  /// The points of the reference that method m is compared with. There are none if a swept value
  /// that pairs them describes the model of only one side, since the distance would pass for the
  /// error of an approximation.
  [[nodiscard]] std::vector<std::size_t> references_of(
      std::size_t m, const std::vector<SourceValues>& values) const {
    for (const std::size_t r : references_[m]) {
      for (const Config::Entry& swept : methods_[m]->point) {
        const bool ours = has_swept_model(values[m], swept.key);
        if (ours != has_swept_model(values[r], swept.key) &&
            std::ranges::count(methods_[r]->point, swept.key, &Config::Entry::key) > 0) {
          context_.warn(fmt::format(
              "'{0}' is not compared with '{1}' where they differ in '{2}', which '{3}' follows "
              "only for its hyperparameters; sweep it in '{3}' too",
              methods_[m]->name, methods_[r]->name, swept.key, methods_[ours ? r : m]->name));
          return {};
        }
      }
    }
    return references_[m].size() == study_.reference_methods().size() ? references_[m]
                                                                      : std::vector<std::size_t>();
  }

  /// Returns every swept pair of a seed and a split, resolved.
  [[nodiscard]] std::vector<Swept> read_schemes() const {
    static const Schema schema{
        .name = "study",
        .description = "How rows are chosen.",
        .options = {Option::integer("seed", "").at_least(0),
                    Option::component<Split>("split", "").by_default("k_fold")}};
    std::vector<Swept> schemes = expand_sweeps(
        Config::map({{"seed", study_.config.at("seed")}, {"split", study_.config.at("split")}},
                    study_.config.location()));
    for (Swept& scheme : schemes) {
      scheme.config = registry_.resolve(schema, scheme.config);
      rename(scheme.point, "split", "split.type");
    }
    return schemes;
  }

  /// Returns the data set in memory that an entry of `datasets` names, or null.
  [[nodiscard]] const NamedData* find_in_memory(const Config& entry) const {
    const Config* const name = entry.is_map() ? entry.find("file") : &entry;
    const auto found =
        name != nullptr && name->is_scalar() ? in_memory_.find(name->text()) : in_memory_.end();
    if (found == in_memory_.end()) {
      return nullptr;
    }
    if (entry.is_map() && entry.entries().size() > 1) {
      throw InputError(
          entry.location(),
          fmt::format("the data set '{}' is in memory, so it takes none of a file's options",
                      found->first));
    }
    return found->second;
  }

  /// Without this check, a misspelt name could let a file pass for the data in memory.
  void require_all_data_used() const {
    auto unused = in_memory_;
    const Config& datasets = study_.config.at("datasets");
    for (const Config::Entry& dataset : named_entries(datasets)) {
      for (const Swept& variant : expand_sweeps(dataset.value)) {
        if (const NamedData* const data = find_in_memory(variant.config)) {
          unused.erase(data->name);
        }
      }
    }
    if (!unused.empty()) {
      throw InputError(
          datasets.location(),
          fmt::format("no entry uses the data set '{0}' that is in memory; add one, as "
                      "in '{0}: {0}'",
                      unused.begin()->first));
    }
  }

  [[nodiscard]] std::shared_ptr<const DataSource> load_data(const Config& entry) const {
    const NamedData* const given = find_in_memory(entry);
    Sample sample = given == nullptr ? read_data_files(entry, folder_)
                                     : with_subject("data set '" + given->name + "'", {}, [&] {
                                         return checked_sample({given->train, given->test});
                                       });
    for (const std::string& notice : notices_of(sample)) {
      context_.warn(given == nullptr ? notice : fmt::format("{}: {}", given->name, notice));
    }
    return std::make_shared<const DataSource>(make_data_source(std::move(sample)));
  }

  /// `file` is null for generated data, which depend on the seed.
  [[nodiscard]] Partition partition(const std::string& dataset, const Config& entry,
                                    const std::shared_ptr<const DataSource>& file,
                                    const Config& scheme) const {
    const auto seed = static_cast<std::uint64_t>(scheme.at("seed").integer());
    const auto context = [&](const char* purpose) {
      return Context{.random = RandomStream(seed).fork(purpose),
                     .on_warning = [&](const std::string& message) {
                       context_.warn(dataset + ": " + message);
                     }};
    };
    const auto source = file ? file
                             : std::make_shared<const DataSource>(generate_data_source(
                                   *registry_.make<Generator>(entry), context("data")));
    Partition result{source, {}, seed, scheme.with("data", Config::quoted(source->hash))};
    if (source->samples.empty()) {
      result.folds = with_subject("data set '" + dataset + "'", scheme.at("split").location(), [&] {
        return checked_folds(*registry_.make<Split>(scheme.at("split")), source->data,
                             context("split"));
      });
    } else {
      result.identity = result.identity.with("split", Config::quoted("test"));
    }
    return result;
  }

  /// Describes what a method computes on such data and with which code, and the same for every
  /// method in its chain of sources.
  std::string describe_work(const Method& method, const Dataset& data) {
    std::vector<Config> estimators = method.estimator->candidates(data);
    estimators.push_back(method.resolved);
    return method.resolved.json() + libraries_of(Estimator::kKind, estimators) +
           (method.source ? describe_work(*method.source, data) : "");
  }

  /// Finds the methods that `only` chooses for each data set, with their sources and references.
  void read_restrictions(const Config& only) {
    std::vector<Setting> settings;
    for (const Config::Entry& dataset : named_entries(study_.config.at("datasets"))) {
      for (const auto& method : methods_) {
        settings.push_back({dataset.key, method->name, method->point});
      }
    }
    std::map<const Method*, std::size_t> positions;
    for (const auto& method : methods_) {
      positions.emplace(method.get(), positions.size());
    }
    for (const Config& entry : only.as_list()) {
      for (const std::size_t k :
           choose_settings(registry_.resolve(restriction_schema(), entry), settings)) {
        std::set<std::size_t>& chosen = restrictions_[settings[k].dataset];
        const std::function<void(std::size_t)> choose = [&](std::size_t m) {
          if (chosen.insert(m).second) {
            std::ranges::for_each(references_[m], choose);
            if (const auto& source = methods_[m]->source) {
              choose(positions.at(source.get()));
            }
          }
        };
        choose(k % methods_.size());
      }
    }
  }

  [[nodiscard]] std::vector<std::size_t> methods_for(const std::string& dataset) const {
    if (const auto found = restrictions_.find(dataset); found != restrictions_.end()) {
      return {found->second.begin(), found->second.end()};
    }
    std::vector<std::size_t> all(methods_.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  void add_jobs(const std::string& dataset, const Swept& variant,
                const std::vector<Swept>& schemes) {
    const Config entry = resolve_data_source(variant.config, registry_);
    const bool generated = entry.find("type") != nullptr;
    const auto file = generated ? nullptr : load_data(entry);
    const std::vector<std::size_t> chosen = methods_for(dataset);
    if (file) {
      // This precedes splitting, which warns of every class if real targets were read as labels.
      check_methods(dataset, chosen, *file);
      warn_of_spare_rows(dataset, *file);
    }
    std::vector<std::shared_ptr<const Partition>> partitions;
    std::vector<std::string> origins;
    for (const Swept& scheme : schemes) {
      partitions.push_back(
          std::make_shared<const Partition>(partition(dataset, entry, file, scheme.config)));
      origins.push_back(fmt::format("{} {} {} {}", partitions.back()->identity.json(),
                                    core_library_hash(), study_layer_hash(),
                                    generated
                                        ? libraries_of(Generator::kKind, {entry})
                                        : libraries_of(Split::kKind, {scheme.config.at("split")})));
    }

    if (generated) {
      check_methods(dataset, chosen, *partitions.front()->source);
    }

    // Each method has a run of jobs, one for each scheme.
    std::map<const Method*, std::size_t> first_job;
    for (const std::size_t m : chosen) {
      first_job.emplace(methods_[m].get(), study_.jobs.size() + first_job.size() * schemes.size());
    }
    const Dataset& data = partitions.front()->source->data;
    for (const NamedMetric& each : study_.metrics) {
      with_subject(fmt::format("metric '{}' on data set '{}'", each.name, dataset),
                   each.resolved.location(), [&] { each.metric->check(data.targets); });
    }
    std::vector<std::shared_ptr<const Method>> for_data(methods_.size());
    std::vector<SourceValues> values(methods_.size());
    parallel_for(std::ssize(chosen), [&](Index k) {
      const std::size_t m = chosen[k];
      for_data[m] = methods_[m]->for_data(data, registry_);
      values[m] = source_values(*for_data[m]);
    });
    for (const std::size_t m : chosen) {
      const auto& method = methods_[m];
      const std::string work = describe_work(*for_data[m], data);
      const std::vector<std::size_t> references = references_of(m, values);
      for (std::size_t k = 0; k < schemes.size(); ++k) {
        Job job{
            {dataset, method->name, merged(merged(variant.point, schemes[k].point), method->point)},
            partitions[k],
            for_data[m]};
        for (const auto& [path, value] : values[m]) {
          job.setting.owners[path] = value.owner;
        }
        if (method->source) {
          job.source = first_job.at(method->source.get()) + k;
        }
        for (const std::size_t r : references) {
          job.references.push_back(first_job.at(methods_[r].get()) + k);
        }
        add_job(std::move(job), origins[k] + work);
      }
    }
  }

  void check_methods(const std::string& dataset, const std::vector<std::size_t>& chosen,
                     const DataSource& given) const {
    const Dataset& data = given.data;
    if (study_.needs_leave_one_out() && data.targets.has(TargetColumn::groups)) {
      context_.warn(fmt::format(
          "{}: leave-one-out metrics may be too good, since the rest of a row's group stays in the "
          "training rows; the scores on the test rows keep groups whole",
          dataset));
    }
    parallel_for(std::ssize(chosen), [&](Index k) {
      const auto& method = methods_[chosen[k]];
      const auto source = method->estimator->source();
      with_subject(fmt::format("method '{}' on data set '{}'", method->name, dataset),
                   source.value_or(method->resolved).location(), [&] {
                     method->estimator->require_honoured(data.targets);
                     method->estimator->check(data);
                     if (!given.samples.empty()) {
                       column_needs_of(method->resolved, registry_, data.inputs)
                           .require_in_range(given.samples[0].test);
                     }
                     if (source) {
                       method->estimator->check_source(*method->source->estimator, data);
                     }
                   });
    });
  }

  void warn_of_spare_rows(const std::string& dataset, const DataSource& file) const {
    std::vector<Config> estimators;
    std::ranges::transform(methods_, std::back_inserter(estimators), &Method::resolved);
    const Index rows =
        file_rows(file.data) + (file.samples.empty() ? 0 : file_rows(file.samples[0].test));
    for (const std::string& notice : spare_matrix_rows(Config::list(estimators), registry_, rows)) {
      context_.warn(fmt::format("{}: {}", dataset, notice));
    }
  }

  void add_job(Job job, const std::string& identity) {
    cells_ += job.partition->splits();
    if (cells_ > kMostCells) {
      throw InputError(study_.config.location(),
                       fmt::format("the study has more than {} cells", kMostCells));
    }
    for (Index split = 0; split < job.partition->splits(); ++split) {
      job.keys.push_back(content_hash(fmt::format("{} {}", identity, split)));
    }
    study_.jobs.push_back(std::move(job));
  }

  StudyPlan study_;
  std::filesystem::path folder_;
  const Registry& registry_;
  Context context_;
  std::map<std::string, const NamedData*> in_memory_;
  std::vector<std::shared_ptr<const Method>> methods_;
  /// For each method, the positions in `methods_` of the points of the reference that it matches.
  std::vector<std::vector<std::size_t>> references_;
  /// For each data set that `only` names, the positions in `methods_` of those that run on it.
  std::map<std::string, std::set<std::size_t>> restrictions_;
  std::map<std::filesystem::path, std::string> file_hashes_;
  Index cells_ = 0;
};

}  // namespace

StudyPlan plan_study(const Config& written, const std::filesystem::path& folder, Registry& registry,
                     const Context& context, const std::vector<NamedData>& in_memory) {
  const Config config = registry.resolve(study_schema(), written);
  const Config& paths = config.at("plugin_path");
  for (const Config& path : paths.as_list()) {
    with_subject("plugin_path", path.location(),
                 [&] { registry.load_plugins(folder / path.text()); });
  }
  return Planner(config, folder, registry, context, in_memory).plan();
}

}  // namespace gpclab
