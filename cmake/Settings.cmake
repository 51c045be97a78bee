# How this project's own targets are compiled. There is no -march=native and no -ffast-math: BLAS and
# the vectorised functions choose their instructions at run time.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The build tree has the layout of an installation, so the library finds its plugins and data by
# relative paths.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/gpclab)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/experiments/data ${PROJECT_BINARY_DIR}/share/gpclab/data SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/experiments ${PROJECT_BINARY_DIR}/share/gpclab/studies SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/framework/templates ${PROJECT_BINARY_DIR}/share/gpclab/templates SYMBOLIC)

# Programs get -fPIC too, so that they can share precompiled headers with the libraries.
add_compile_options(-fPIC -fno-semantic-interposition)
add_compile_options(-Wall -Wextra $<$<BOOL:${GPCLAB_WERROR}>:-Werror>)
if(GPCLAB_SANITIZE)
  set(sanitizers -fsanitize=$<IF:$<BOOL:${GPCLAB_SANITIZE_THREADS}>,thread,address$<COMMA>undefined>)
  add_compile_options(${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
else()
  # Clang leaves the sanitizers' symbols for the program to define.
  set(GPCLAB_NO_UNDEFINED LINKER:--no-undefined)
endif()

# The options of the two profiles in framework/CMakeLists.txt.
set(GPCLAB_FULL_OPTIMIZATION -O2)
set(GPCLAB_LIGHT_OPTIMIZATION -O1)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # These passes take about 30% of the optimiser's time, as they run on each of Eigen's many small
  # functions, and the benchmarks hardly gain from them. Plain loops are vectorised as at -O3.
  list(APPEND GPCLAB_FULL_OPTIMIZATION -fno-ipa-modref -fno-thread-jumps -fno-tree-bit-ccp -fno-tree-pta
       -fno-devirtualize -fno-expensive-optimizations -fno-gcse -fno-ipa-cp -fno-ipa-icf -fno-ipa-sra
       -fno-partial-inlining -fno-schedule-insns2 -fno-tree-slp-vectorize -fno-tree-vrp
       -ftree-loop-vectorize -fvect-cost-model=dynamic)
  # GCC then collects its garbage only beyond 2 GB, which saves it some time.
  add_compile_options(--param=ggc-min-heapsize=2097152)
else()
  # Clang refuses a precompiled header from the cache once the time of any of its files has changed.
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

# With paths that are relative to the checkout, the cache serves other checkouts too. In depend mode
# a miss does not run the preprocessor twice. The sloppiness is what precompiled headers need.
find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_DEPEND=1
      CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()
