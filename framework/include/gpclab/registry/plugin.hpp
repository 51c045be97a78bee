// What makes a shared library a plugin:
//
//   GPCLAB_PLUGIN(registry) { registry.add<MyKernel>({.name = "mine", .description = "..."}); }
#pragma once

#include <array>
#include <cstdint>

#include "gpclab/registry/registry.hpp"

namespace gpclab {

/// Raised whenever a change to the public headers needs plugins to be compiled again.
inline constexpr std::uint32_t kApiVersion = 2;

/// How a library was compiled. It is plain data in a section of its own, so the loader can read it
/// from the file and refuse a mismatch before any of the library's code runs.
struct PluginDescriptor {
  std::uint32_t api_version = kApiVersion;
  std::uint32_t eigen_alignment = EIGEN_MAX_ALIGN_BYTES;
  std::array<std::uint32_t, 3> eigen_version{EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION,
                                             EIGEN_MINOR_VERSION};
#if defined(_LIBCPP_VERSION)
  std::array<char, 32> compiler_abi{"libc++"};
#elif defined(_GLIBCXX_DEBUG)
  std::array<char, 32> compiler_abi{"libstdc++ in debug mode"};
#elif _GLIBCXX_USE_CXX11_ABI
  std::array<char, 32> compiler_abi{"libstdc++"};
#else
  std::array<char, 32> compiler_abi{"libstdc++ before C++11"};
#endif
};

}  // namespace gpclab

#define GPCLAB_DESCRIPTOR_SECTION ".gpclab"

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a parameter's name
#define GPCLAB_PLUGIN(registry)                                                                  \
  extern "C"                                                                                     \
      [[gnu::visibility("default"),                                                              \
        gnu::section(                                                                            \
            GPCLAB_DESCRIPTOR_SECTION)]] constexpr gpclab::PluginDescriptor gpclab_descriptor{}; \
  extern "C" [[gnu::visibility("default")]] void gpclab_register(gpclab::Registry& registry)
// NOLINTEND(bugprone-macro-parentheses)
