// A study's tables, before they take any format.
#pragma once

#include "report/averages.hpp"

namespace gpclab {

struct Sheet {
  struct Entry {
    std::string text;
    /// What the text rounds, if it is a mean.
    std::optional<Average> average{};
    bool bold = false;
  };

  /// Of its files.
  std::string name;
  std::string caption;
  std::vector<std::string> header;
  /// These come first, and the columns of numbers after them.
  std::size_t text_columns;
  std::vector<std::vector<Entry>> rows{};
  /// How to read it.
  std::string note{};

  /// Leaves out each column that is empty below its heading.
  Sheet& trim();
};

/// Each setting's mean ± standard error over the splits.
Sheet summary_sheet(const Results& results);
// These have no rows where they do not apply.
Sheet distance_sheet(const Results& results);
Sheet rank_sheet(const Results& results);
Sheet expectation_sheet(const std::vector<Expectation>& expectations, const Results& results);

}  // namespace gpclab
