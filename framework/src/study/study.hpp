#pragma once

#include <filesystem>

#include "gpclab/model/estimator.hpp"
#include "gpclab/model/metric.hpp"
#include "study/data_source.hpp"
#include "study/expectation.hpp"

namespace gpclab {

/// A data source, divided for training and testing. Every method gets the same.
struct Partition {
  std::shared_ptr<const DataSource> source;
  /// Empty if the source has its own test set.
  std::vector<Fold> folds;
  std::uint64_t seed;
  /// All that decides the rows of each split.
  Config identity;

  [[nodiscard]] Index splits() const { return source->test ? 1 : std::ssize(folds); }
  [[nodiscard]] Dataset train(Index split) const;
  [[nodiscard]] Dataset test(Index split) const;
};

/// The work behind one Setting.
struct Job {
  Setting setting;
  std::shared_ptr<const Partition> partition;
  /// Resolved.
  Config method;
  std::shared_ptr<const Estimator> estimator;
  /// The name of each split's stored record: a hash of all that its numbers depend on.
  std::vector<std::string> keys{};

  /// It depends on what the cell computes, not on names, positions or the build.
  [[nodiscard]] RandomStream random(Index split) const;
};

struct NamedMetric {
  std::string name;
  std::shared_ptr<const Metric> metric;
};

/// A study that has been checked in full and expanded into cells, with its data read.
struct Study {
  /// As written, with the defaults of its top level filled in.
  Config config;
  std::vector<NamedMetric> metrics{};
  std::vector<Job> jobs{};
  std::vector<Expectation> expectations{};
  /// The plugin libraries that its cells and metrics use: file name and hash.
  std::map<std::string, std::string> libraries{};

  [[nodiscard]] Index cell_count() const;
  [[nodiscard]] bool needs_leave_one_out() const;
};

/// An estimator's configuration with its defaults filled in; the default type is `gp`.
Config resolve_estimator(const Config& written, const Registry& registry);

/// Throws InputError at the first mistake. Relative paths start at `folder`, and the study's
/// plugins are added to `registry`. Warnings about the splits go to the context.
Study plan_study(const Config& written, const std::filesystem::path& folder, Registry& registry,
                 const Context& context);

}  // namespace gpclab
