#include "data/matrix_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "data/csv.hpp"

namespace gpclab {

std::optional<double> parse_extended(std::string_view text) {
  const bool is_signed = text.starts_with('-') || text.starts_with('+');
  const std::string word = lower_case(text.substr(is_signed ? 1 : 0));
  if (word == "inf" || word == "infinity" || word == ".inf") {
    return (text.starts_with('-') ? -1 : 1) * std::numeric_limits<double>::infinity();
  }
  return parse_number(text);
}

Matrix read_matrix_file(const std::filesystem::path& file) {
  const CsvTable table(file, CsvTable::Header::unchecked);
  const auto& first = table.header();
  const bool row_names = first[0].empty();
  const bool has_header = row_names || std::ranges::none_of(first, [](const auto& cell) {
                            return parse_extended(cell).has_value();
                          });
  const Index top = has_header ? 0 : -1;
  const Index left = row_names ? 1 : 0;
  Matrix values(table.rows() - top, table.columns() - left);
  for (Index row = top; row < table.rows(); ++row) {
    for (Index column = left; column < table.columns(); ++column) {
      const auto number = parse_extended(table.cell(row, column));
      if (!number) {
        throw InputError(
            table.location(row),
            fmt::format("column {}: '{}' is not a number; cells are separated by commas",
                        column + 1, table.cell(row, column)));
      }
      values(row - top, column - left) = *number;
    }
  }
  if (values.size() == 0) {
    throw InputError(table.location(-1), "this row is not numbers that are separated by commas");
  }
  return values;
}

}  // namespace gpclab
