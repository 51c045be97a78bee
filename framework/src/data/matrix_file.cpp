#include <fmt/format.h>

#include "data/rows.hpp"

namespace gpclab {

Matrix read_matrix_file(const std::filesystem::path& file, const FileForm& form) {
  const auto source = open_rows(file, {.form = form, .is_matrix = true});
  const Index first = source->names[0].empty() ? 1 : 0;
  const Index width = std::ssize(source->names) - first;
  std::vector<double> values;
  for (Row row; source->next(row);) {
    for (Index j = first; j < first + width; ++j) {
      auto number = source->decimals.parse(row.cells[j], row.where);
      if (!number && !(number = parse_infinity(row.cells[j]))) {
        throw InputError(row.where,
                         fmt::format("column {}: '{}' is not a number", j + 1, row.cells[j]));
      }
      values.push_back(*number);
    }
  }
  source->decimals.require_settled();
  if (values.empty()) {
    throw InputError({file.string()}, "the file has no rows of numbers");
  }
  return Eigen::Map<const Matrix>(values.data(), width, std::ssize(values) / width).transpose();
}

}  // namespace gpclab
