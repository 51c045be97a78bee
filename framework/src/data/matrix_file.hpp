#pragma once

#include <optional>
#include <string_view>

#include "gpclab/data/dataset.hpp"

namespace gpclab {

/// A number, or "inf" in any case, with or without a sign.
std::optional<double> parse_extended(std::string_view text);

}  // namespace gpclab
