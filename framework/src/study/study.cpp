#include "study/study.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "study/provenance.hpp"

namespace gpclab {
namespace {

constexpr Index kMostCells = 1'000'000;

const Schema& study_schema() {
  static const Schema schema{
      .name = "study",
      .description = "Methods compared on data sets.",
      .options = {
          Option::choice("version", "Of this format.", {"1"}).by_default("1"),
          Option::text("description", "What the study is for."),
          Option::any("definitions", "A place for YAML anchors; it is not read."),
          Option::any("plugin_path", "Plugin libraries, or folders of them.").by_default("[]"),
          Option::any("seed", "Of the splits and of every method's random numbers.")
              .by_default("1"),
          Option::any("datasets", "It maps names to data files.").required(),
          Option::any("split", "How data without a test file is divided.").by_default("k_fold"),
          Option::any("methods", "It maps names to estimators.").required(),
          Option::any("metrics", "The columns of the results.")
              .by_default("[log_evidence, error_rate, log_loss, information_bits]"),
          Option::any("expect", "Figures that the study should reproduce.").by_default("[]")}};
  return schema;
}

/// Runs `step`, and gives any InputError from it a subject and, if it has none, a place.
auto concerning(const std::string& subject, const Location& where, const auto& step) {
  try {
    return step();
  } catch (const InputError& error) {
    const auto message = fmt::format("{} ({})", error.what(), subject);
    throw error.located() ? InputError(message) : InputError(where, message);
  }
}

const std::vector<Config::Entry>& named_entries(const Config& map) {
  if (!map.is_map() || map.entries().empty()) {
    map.reject("one or more entries of the form 'name: ...'");
  }
  return map.entries();
}

SweepPoint operator+(SweepPoint first, const SweepPoint& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Planner {
 public:
  Planner(const Config& config, std::filesystem::path folder, const Registry& registry,
          const Context& context)
      : study_{config}, folder_(std::move(folder)), registry_(registry), context_(context) {}

  Study plan() && {
    // The cheap checks come first, so that a misspelt key does not wait for large files.
    read_metrics();
    const std::vector<Method> methods = read_methods();
    const std::vector<Swept> schemes = read_schemes();
    for (const Config::Entry& dataset : named_entries(study_.config.at("datasets"))) {
      for (const Swept& variant : expand_sweeps(dataset.value, "dataset")) {
        const Config entry = resolve_data_source(variant.config, registry_);
        const auto source = std::make_shared<const DataSource>(load_data_source(entry, folder_));
        add_jobs(dataset.key, variant.point, source, schemes, methods);
      }
    }
    read_expectations();
    return std::move(study_);
  }

 private:
  struct Method {
    std::string name;
    SweepPoint point;
    Config resolved;
    std::shared_ptr<const Estimator> estimator;
  };

  /// The hashes of the libraries behind a component, which are also noted for the manifest.
  std::string libraries_of(const char* kind, const Config& resolved) {
    std::set<std::string> hashes;
    for (const Registry::Entry* entry : registry_.entries_used(kind, resolved)) {
      if (entry->library) {
        hashes.insert(entry->library->hash);
        study_.libraries[entry->library->file.filename().string()] = entry->library->hash;
      }
    }
    return fmt::to_string(fmt::join(hashes, " "));
  }

  void read_metrics() {
    const Config list =
        registry_.resolve(Option::components<Metric>("metrics", ""), study_.config.at("metrics"));
    for (const Config& item : list.items()) {
      const std::string& name = item.at("type").text();
      if (std::ranges::count(study_.metrics, name, &NamedMetric::name) > 0) {
        throw InputError(item.location(), fmt::format("the metric '{}' is listed twice", name));
      }
      study_.metrics.push_back({name, registry_.make<Metric>(item)});
      libraries_of(Metric::kKind, item);
    }
  }

  [[nodiscard]] std::vector<Method> read_methods() const {
    std::vector<Method> methods;
    for (const Config::Entry& method : named_entries(study_.config.at("methods"))) {
      for (const Swept& variant : expand_sweeps(method.value)) {
        const Config resolved = resolve_estimator(variant.config, registry_);
        methods.push_back(
            {method.key, variant.point, resolved, registry_.make<Estimator>(resolved)});
      }
    }
    return methods;
  }

  /// Every {seed, split}, resolved.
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
      for (Config::Entry& entry : scheme.point) {
        entry.key = entry.key == "split" ? "split.type" : entry.key;  // `split` is a column already
      }
    }
    return schemes;
  }

  [[nodiscard]] std::shared_ptr<const Partition> partition(
      const std::string& dataset, const std::shared_ptr<const DataSource>& source,
      const Config& scheme) const {
    const auto seed = static_cast<std::uint64_t>(scheme.at("seed").integer());
    const Config& split = scheme.at("split");
    Partition result{source, {}, seed, scheme.with("data", Config::quoted(source->hash))};
    if (source->test) {
      result.identity = result.identity.with("split", Config::quoted("test"));
    } else {
      const auto warn = [&](const std::string& message) {
        context_.warn(dataset + ": " + message);
      };
      result.folds = concerning("data set '" + dataset + "'", split.location(), [&] {
        return registry_.make<Split>(split)->folds(
            source->data.targets, {.random = RandomStream(seed).fork("split"), .on_warning = warn});
      });
    }
    return std::make_shared<const Partition>(std::move(result));
  }

  void add_jobs(const std::string& dataset, const SweepPoint& point,
                const std::shared_ptr<const DataSource>& source, const std::vector<Swept>& schemes,
                const std::vector<Method>& methods) {
    std::vector<std::shared_ptr<const Partition>> partitions;
    for (const Swept& scheme : schemes) {
      partitions.push_back(partition(dataset, source, scheme.config));
    }
    for (const Method& method : methods) {
      concerning(fmt::format("method '{}' on data set '{}'", method.name, dataset),
                 method.resolved.location(), [&] { method.estimator->check(source->data); });
      const std::string code =
          core_library_hash() + libraries_of(Estimator::kKind, method.resolved);
      for (std::size_t k = 0; k < schemes.size(); ++k) {
        Job job{{dataset, method.name, point + schemes[k].point + method.point},
                partitions[k],
                method.resolved,
                method.estimator};
        add_job(std::move(job), code + libraries_of(Split::kKind, schemes[k].config.at("split")));
      }
    }
  }

  void add_job(Job job, const std::string& code) {
    cells_ += job.partition->splits();
    if (cells_ > kMostCells) {
      throw InputError(study_.config.location(),
                       fmt::format("the study has more than {} cells", kMostCells));
    }
    const std::string common = fmt::format("{} {} {} {}", job.partition->identity.json(),
                                           job.method.json(), study_.needs_leave_one_out(), code);
    for (Index split = 0; split < job.partition->splits(); ++split) {
      job.keys.push_back(content_hash(fmt::format("{} {}", common, split)));
    }
    study_.jobs.push_back(std::move(job));
  }

  void read_expectations() {
    std::vector<Setting> settings(study_.jobs.size());
    std::ranges::transform(study_.jobs, settings.begin(), &Job::setting);
    std::vector<std::string> metrics(study_.metrics.size());
    std::ranges::transform(study_.metrics, metrics.begin(), &NamedMetric::name);
    for (const Config& entry : study_.config.at("expect").items()) {
      study_.expectations.push_back(read_expectation(entry, settings, metrics, registry_));
    }
  }

  Study study_;
  std::filesystem::path folder_;
  const Registry& registry_;
  const Context& context_;
  Index cells_ = 0;
};

}  // namespace

Dataset Partition::train(Index split) const {
  return source->test ? source->data : source->data.select(folds[split].train);
}

Dataset Partition::test(Index split) const {
  return source->test ? *source->test : source->data.select(folds[split].test);
}

RandomStream Job::random(Index split) const {
  return RandomStream(partition->seed).fork(partition->identity.json() + method.json()).fork(split);
}

Index Study::cell_count() const {
  Index count = 0;
  for (const Job& job : jobs) {
    count += std::ssize(job.keys);
  }
  return count;
}

bool Study::needs_leave_one_out() const {
  return std::ranges::any_of(
      metrics, [](const NamedMetric& each) { return each.metric->needs_leave_one_out(); });
}

Config resolve_estimator(const Config& written, const Registry& registry) {
  static const Option option = Option::component<Estimator>("method", "").by_default("gp");
  return registry.resolve(option, written);
}

Study plan_study(const Config& written, const std::filesystem::path& folder, Registry& registry,
                 const Context& context) {
  const Config config = registry.resolve(study_schema(), written);
  const Config& paths = config.at("plugin_path");
  for (const Config& path : paths.is_list() ? paths.items() : std::vector{paths}) {
    concerning("plugin_path", path.location(),
               [&] { registry.load_plugins(folder / path.text()); });
  }
  return Planner(config, folder, registry, context).plan();
}

}  // namespace gpclab
