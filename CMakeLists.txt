cmake_minimum_required(VERSION 3.22)
project(gpclab VERSION 0.1.0 LANGUAGES C CXX)

option(GPCLAB_TESTS "Offer the tests and benchmarks, as the targets 'tests' and 'benchmarks'" OFF)
option(GPCLAB_WERROR "Treat compiler warnings as errors" OFF)
option(GPCLAB_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(GPCLAB_FUZZ "Offer libFuzzer targets, as 'fuzzers'; it needs Clang, tests and sanitizers" OFF)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Plugin.cmake)
include(cmake/Lint.cmake)

add_subdirectory(framework)
add_subdirectory(plugins)
if(GPCLAB_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
