#pragma once

#include <filesystem>

#include "gpclab/model/metric.hpp"
#include "study/data_source.hpp"
#include "study/expectation.hpp"
#include "study/method.hpp"

namespace gpclab {

/// A data source, divided for training and testing. Every method gets the same.
struct Partition {
  std::shared_ptr<const DataSource> source;
  /// Empty if the source comes divided.
  std::vector<Fold> folds;
  std::uint64_t seed;
  /// All that decides the rows of each split.
  Config identity;

  [[nodiscard]] Index splits() const { return std::ssize(folds) + std::ssize(source->samples); }
  [[nodiscard]] Sample sample(Index split) const;
};

/// The work behind one Setting.
struct Job {
  Setting setting;
  std::shared_ptr<const Partition> partition;
  std::shared_ptr<const Method> method;
  /// The name of each split's stored record: a hash of all that its numbers depend on.
  std::vector<std::string> keys{};
  /// Positions in Study::jobs: of the job whose hyperparameters it takes, and of the one that it is
  /// compared with. Both have the same partition.
  std::optional<std::size_t> source{};
  std::optional<std::size_t> reference{};

  /// It depends on what the cell computes, not on its position or the build.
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
  /// The name of the reference method, or empty.
  std::string reference{};
  std::vector<Job> jobs{};
  std::vector<Expectation> expectations{};
  /// The plugin libraries that its cells and metrics use: file name and hash.
  std::map<std::string, std::string> libraries{};

  [[nodiscard]] Index cell_count() const;
  [[nodiscard]] bool needs_leave_one_out() const;
  /// The metrics, then any distances from the reference.
  [[nodiscard]] std::vector<MetricColumn> columns() const;
};

/// Throws InputError at the first mistake. Relative paths start at `folder`, and the study's
/// plugins are added to `registry`. Warnings about the splits go to the context.
Study plan_study(const Config& written, const std::filesystem::path& folder, Registry& registry,
                 const Context& context);

}  // namespace gpclab
