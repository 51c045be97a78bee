// A study's results as plain values, which is all that tables and reports see.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpclab/model/summary.hpp"
#include "study/sweep.hpp"

namespace gpclab {

/// One method on one data set at one point of the sweeps. It has a cell for each split.
struct Setting {
  std::string dataset;
  std::string method;
  SweepPoint point{};

  /// Whether it has these swept values. Numbers match to the six digits that tables show.
  [[nodiscard]] bool is_at(const SweepPoint& wanted) const;
  /// "sonar / ep / kernel.nu=0.5"
  [[nodiscard]] std::string text() const;
};

struct CellResult {
  Status status = Status::skipped;
  double seconds = 0;
  /// One for each metric; empty unless the fit succeeded.
  std::vector<std::optional<double>> scores{};
  std::optional<Evidence> evidence{};
  /// Why it failed or was skipped.
  std::string error{};
  std::vector<std::string> warnings{};
  /// Whether an earlier run had stored it.
  bool reused = false;
  /// Whether it was left to another shard.
  bool elsewhere = false;
  /// See Record::instructions.
  std::string instructions{};
};

struct Series {
  Setting setting;
  /// In the order of the splits.
  std::vector<CellResult> cells;
  /// The names of their stored records.
  std::vector<std::string> keys{};
  /// Positions in Results::series of what it is compared with: one setting, or the median of
  /// several.
  std::vector<std::size_t> references{};
  /// Series with the same text here have the same splits.
  std::string partition{};
  /// Test rows for each training row, if the splits share rows; else 0.
  double overlap = 0;
  /// The position of the series whose hyperparameters it takes.
  std::optional<std::size_t> source{};
};

struct MetricColumn {
  std::string name;
  bool higher_is_better = false;
  bool is_evidence = false;
};

struct Results {
  /// If there is a reference, the columns of the distances from it come last.
  std::vector<MetricColumn> metrics{};
  std::string reference{};
  std::vector<Series> series{};
  /// What was said of the data and the splits.
  std::vector<std::string> notices{};
  bool interrupted = false;

  [[nodiscard]] Index count(Status status) const;
  /// Why a cell of this series is skipped when its source has failed.
  [[nodiscard]] std::string lacks_source(const Series& dependent) const;
  /// The content of results.csv.
  [[nodiscard]] std::string csv() const;
};

}  // namespace gpclab
