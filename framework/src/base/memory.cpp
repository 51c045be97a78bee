#include "base/memory.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <memory>

#include "base/address_space.hpp"
#include "base/control_groups.hpp"
#include "base/text.hpp"
#include "gpclab/base/error.hpp"

namespace gpclab {
namespace {

double system_limit() {
  return std::min({static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
                   address_space_limit(), read_control_groups().bytes});
}

}  // namespace

double address_space_limit() { return static_cast<double>(mapping_limit()); }

double memory_limit() {
  if (const char* const text = std::getenv("GPCLAB_MEMORY")) {
    const double gigabytes = parse_number(text).value_or(0);
    if (gigabytes <= 0) {
      throw InputError(fmt::format("GPCLAB_MEMORY is '{}', not a number of gigabytes", text));
    }
    return gigabytes * 1e9;
  }
  static const double limit = system_limit();
  return limit;
}

double resident_bytes() {
  double pages = 0;
  // The first number counts mapped pages, and the second resident ones.
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

void release_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void prefer_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    // This is only advice, so a refusal does no harm.
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
}

void limit_heaps() {
#ifdef __GLIBC__
  constexpr double kBytesPerHeap = 4e8;
  if (const double heaps = address_space_limit() / kBytesPerHeap; heaps < 1024) {
    mallopt(M_ARENA_MAX, std::max(static_cast<int>(heaps), 1));
  }
#endif
}

std::string bytes_text(double bytes) {
  if (bytes < 0.9995e9) {
    return fmt::format("{:.3g} MB", bytes / 1e6);
  }
  return fmt::format("{:.{}f} GB", bytes / 1e9, bytes < 1e10 ? 1 : 0);
}

}  // namespace gpclab
