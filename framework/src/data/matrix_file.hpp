#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "gpclab/base/matrix.hpp"

namespace gpclab {

/// A number, or "inf" in any case, with or without a sign.
std::optional<double> parse_extended(std::string_view text);

/// A CSV file of such numbers. It may have a header row, and names for its rows under an empty
/// first heading, as R and pandas write them.
Matrix read_matrix_file(const std::filesystem::path& file);

}  // namespace gpclab
