# The vectorised units and their tests, for another processor. scripts/test-aarch64 builds this.
# Besides Highway's library in HIGHWAY_ROOT, it needs only headers, which suit any processor.
cmake_minimum_required(VERSION 3.22)
project(gpclab_vectorized LANGUAGES CXX)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
include(${root}/cmake/Highway.cmake)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
file(GLOB units CONFIGURE_DEPENDS ${root}/framework/src/*/simd_*.cpp)
file(GLOB tests CONFIGURE_DEPENDS ${root}/tests/vectorized/*.cpp)
set_source_files_properties(${units} PROPERTIES COMPILE_OPTIONS -O2)
# The tests call the units through these.
set(callers base/random.cpp numerics/sampling.cpp numerics/special.cpp)
list(TRANSFORM callers PREPEND ${root}/framework/src/)

add_executable(tests ${units} ${callers} ${tests} ${root}/tests/support/instruction_sets.cpp
               ${root}/tests/support/main.cpp)
target_include_directories(tests PRIVATE ${root}/framework/include ${root}/framework/src ${root}/tests)
target_include_directories(tests SYSTEM PRIVATE ${HIGHWAY_ROOT}/usr/include /usr/include/eigen3)
target_compile_definitions(tests PRIVATE EIGEN_MAX_ALIGN_BYTES=64)
target_compile_options(tests PRIVATE -Wall -Wextra -Werror -Wno-psabi)
target_link_libraries(tests PRIVATE ${HIGHWAY_ROOT}/usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu/libhwy.so)
