// The limit on the memory that this process may map.
#pragma once

#include <sys/resource.h>

#include <algorithm>

namespace gpclab {

/// The tighter of `ulimit -v` and `ulimit -d`, in bytes, or RLIM_INFINITY.
inline rlim_t mapping_limit() {
  rlimit all{RLIM_INFINITY, RLIM_INFINITY};
  rlimit writable = all;
  getrlimit(RLIMIT_AS, &all);
  getrlimit(RLIMIT_DATA, &writable);
  return std::min(all.rlim_cur, writable.rlim_cur);
}

}  // namespace gpclab
