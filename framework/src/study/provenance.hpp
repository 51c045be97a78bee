#pragma once

#include <string>
#include <utility>
#include <vector>

namespace gpclab {

std::string version();

/// Of libgpclab's own file.
const std::string& core_library_hash();

/// The versions, compiler, BLAS and processor that results came from, as (name, value).
std::vector<std::pair<std::string, std::string>> provenance();

}  // namespace gpclab
