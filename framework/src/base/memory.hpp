#pragma once

#include <string>

namespace gpclab {

/// The bytes that this process may use: GPCLAB_MEMORY gigabytes if that is set, or else the least
/// of the machine's memory, its container's limit and its address space.
double memory_limit();

/// How many square matrices of this order that limit has room for.
inline double matrices_that_fit(double order) {
  return memory_limit() / (sizeof(double) * order * order);
}

/// The bytes that it holds now.
double resident_bytes();

/// Hands freed blocks back to the system. The allocator keeps those of up to 32 MB for itself.
void release_freed_memory();

/// Such as "3.2 GB".
std::string bytes_text(double bytes);

}  // namespace gpclab
