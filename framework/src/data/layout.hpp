#pragma once

#include "data/rows.hpp"

namespace gpclab {

/// Where the table lies in a file of delimited text.
struct Layout {
  char delimiter = ',';
  Index width = 0;
  /// Empty if the file has no header.
  std::vector<std::string> names{};
  /// Of the lines that are still to be read: how many are titles, and how many precede the data.
  std::size_t titles = 0;
  std::size_t before_data = 0;
};

/// From a look at up to a thousand lines. Throws InputError if they could mean two things.
Layout find_layout(LineReader& lines, const RowRequest& request, const std::string& comment);

/// The number of cells, without any empty ones at the end.
Index used_cells(const std::vector<std::string>& cells);

}  // namespace gpclab
