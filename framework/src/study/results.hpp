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
};

struct Series {
  Setting setting;
  /// In the order of the splits.
  std::vector<CellResult> cells;
};

struct MetricColumn {
  std::string name;
  bool higher_is_better = false;
};

struct Results {
  /// If there is a reference, the columns of the distances from it come last.
  std::vector<MetricColumn> metrics{};
  std::string reference{};
  std::vector<Series> series{};
  bool interrupted = false;

  [[nodiscard]] Index count(Status status) const;
  /// The content of results.csv.
  [[nodiscard]] std::string csv() const;
};

}  // namespace gpclab
