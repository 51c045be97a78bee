#pragma once

#include <string>
#include <vector>

#include "gpclab/data/dataset.hpp"
#include "gpclab/registry/registry.hpp"

namespace gpclab {

/// The rows that a kernel matrix has for this data: those of its file, dropped ones included.
inline Index file_rows(const Dataset& data) {
  return data.origin ? data.origin->rows : data.size();
}

/// A notice for each matrix of a `precomputed` kernel within `resolved` that has more rows than the
/// data's files have together. The kernel cannot tell, since it sees only one split at a time.
std::vector<std::string> spare_matrix_rows(const Config& resolved, const Registry& registry,
                                           Index rows);

}  // namespace gpclab
