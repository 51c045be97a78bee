#include "gpclab/model/estimator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/memory.hpp"
#include "gpclab/base/parallel.hpp"

namespace gpclab {

std::optional<std::string> MemoryNeed::refusal() const {
  if (bytes <= memory_limit()) {
    return std::nullopt;
  }
  return fmt::format("it would need about {} of memory, and there is {}{}{}", bytes_text(bytes),
                     bytes_text(memory_limit()), alternative.empty() ? "" : "; ", alternative);
}

Index MemoryNeed::concurrency() const {
  return static_cast<Index>(std::clamp(memory_limit() / (std::max(bytes, peak_bytes) + 1), 1.0,
                                       static_cast<double>(thread_count())));
}

}  // namespace gpclab
