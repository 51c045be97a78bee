// How much memory the process may use, and how much it does.
#pragma once

#include <string>

namespace gpclab {

/// Returns the bytes that this process may use. That is GPCLAB_MEMORY gigabytes if the variable is
/// set. Otherwise it is the least of the machine's memory, the container's limit and the address
/// space.
double memory_limit();

/// Returns the bytes that `ulimit -v` allows. That is a huge number if there is no limit.
double address_space_limit();

/// Returns how many square matrices of this order fit within the memory limit.
inline double matrices_that_fit(double order) {
  return memory_limit() / (sizeof(double) * order * order);
}

/// Returns the bytes that this process holds in memory now.
double resident_bytes();

/// Returns freed blocks to the system. Otherwise the allocator keeps those of up to 32 MB.
void release_freed_memory();

/// Asks for huge pages under a block that has not been touched yet.
void prefer_huge_pages(void* start, std::size_t bytes);

/// Under `ulimit -v`, makes threads share heaps, each of which takes 64 MB of address space.
void limit_heaps();

/// Formats a size, as in "3.2 GB".
std::string bytes_text(double bytes);

}  // namespace gpclab
