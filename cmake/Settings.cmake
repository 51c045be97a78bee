# How this project's own targets are compiled. There is no -march=native and no -ffast-math: BLAS and
# the vectorised functions choose their instructions at run time.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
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

add_compile_options(-Wall -Wextra $<$<BOOL:${GPCLAB_WERROR}>:-Werror>)
if(GPCLAB_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
else()
  # Clang leaves the sanitizers' symbols for the program to define.
  set(GPCLAB_NO_UNDEFINED LINKER:--no-undefined)
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()
