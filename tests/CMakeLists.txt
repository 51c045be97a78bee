find_package(Catch2 REQUIRED)
include(Catch)
include_directories(.)

# The tests spend their time in the library, so optimising them only slows the build.
add_profile(testing tests/support/precompiled.hpp -O0)
target_compile_options(testing PUBLIC $<$<BOOL:${GPCLAB_SANITIZE_THREADS}>:-O0>)
target_link_libraries(testing PRIVATE gpclab_internal Catch2::Catch2)

add_library(test_paths STATIC support/paths.cpp)
target_compile_definitions(test_paths PRIVATE
  GPCLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}" GPCLAB_BUILD_DIR="${PROJECT_BINARY_DIR}")

add_subdirectory(benchmarks)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

gpclab_add_plugin(testing support/plugin.cpp)
target_compile_options(testing_plugin PRIVATE -Og)
foreach(preloaded count_comparisons full_disk)
  add_library(${preloaded} MODULE support/${preloaded}.cpp)
  target_compile_options(${preloaded} PRIVATE -fno-sanitize=all)
  target_link_options(${preloaded} PRIVATE -fno-sanitize=all)
endforeach()

add_executable(tests support/main.cpp)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
use_profile(tests testing)
foreach(folder plugins framework vectorized end_to_end)
  file(GLOB ${folder} CONFIGURE_DEPENDS ${folder}/*.cpp)
endforeach()
add_unit(tests plugins ${plugins})
add_unit(tests framework ${framework} ${vectorized})
add_unit(tests end_to_end ${end_to_end} fuzz/targets.cpp support/instruction_sets.cpp
         support/references.cpp support/support.cpp)
# Parts of plugins that are worth testing by themselves.
set(parts generative/markov.cpp generative/mixture.cpp gp/tuners/bfgs.cpp variational/logit_site.cpp)
list(TRANSFORM parts PREPEND ../plugins/)
add_unit(tests parts ${parts})
target_link_libraries(tests PRIVATE gpclab_internal test_paths Boost::headers Catch2::Catch2
                                    PkgConfig::highway PkgConfig::libzip matio::matio ZLIB::ZLIB)
add_dependencies(tests count_comparisons full_disk plugins program testing_plugin)
set(timeout 900)
if(GPCLAB_SANITIZE)
  set(timeout 3600)
  target_compile_definitions(tests PRIVATE GPCLAB_SANITIZED)
endif()
# The tests in plugins/ get that label. Catch2 selects them by their files' names, as tags.
list(TRANSFORM plugins REPLACE ".*/(.*)\\.cpp$" "[#\\1]" OUTPUT_VARIABLE tags)
list(JOIN tags "~[.]," inside)
list(JOIN tags "~" outside)
catch_discover_tests(tests TEST_SPEC --filenames-as-tags "${inside}~[.]" PROPERTIES TIMEOUT ${timeout} LABELS plugins)
catch_discover_tests(tests TEST_SPEC --filenames-as-tags "~${outside}~[.]" PROPERTIES TIMEOUT ${timeout})
add_test(NAME "A study file of format 1 gives the numbers of release 0.1.0"
         COMMAND program run ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/study-v1.yaml --out study-v1)
add_test(NAME slow COMMAND tests [slow] CONFIGURATIONS slow)
set_tests_properties(slow PROPERTIES TIMEOUT ${timeout} COST 1000)

# These use the program as it is installed, from a shell.
if(NOT GPCLAB_SANITIZE)
  foreach(name install manual plugin-authors setup slurm)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/shell/${name} ${PROJECT_BINARY_DIR})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 COST 1000)
  endforeach()
endif()

if(TARGET python)
  gpclab_add_plugin(twin python/twin.cpp)
  add_dependencies(tests twin_plugin python)
  add_test(NAME wheel COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/shell/wheel ${PROJECT_BINARY_DIR})
  set_tests_properties(wheel PROPERTIES TIMEOUT 900 COST 500)
  file(GLOB files CONFIGURE_DEPENDS python/test_*.py)
  foreach(file ${files})
    cmake_path(GET file STEM name)
    string(REPLACE test_ python- name ${name})
    add_test(NAME ${name} COMMAND ${GPCLAB_PYTHON_EXECUTABLE} -m pytest --quiet ${file})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 COST 500
      ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
  endforeach()
endif()

# Only the shell tests build these sources. This target tells the linter how to read them.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/framework/templates/*.cpp
                   ${PROJECT_SOURCE_DIR}/experiments/examples/extending/*.cpp shell/*.cpp)
add_library(examples OBJECT ${examples})
target_link_libraries(examples PRIVATE gpclab::gpclab)

if(GPCLAB_FUZZ)
  add_custom_target(fuzzers)
  add_library(fuzz_targets OBJECT fuzz/targets.cpp)
  target_link_libraries(fuzz_targets PUBLIC gpclab_internal PkgConfig::libzip)
  foreach(name data model study workbook)
    add_executable(fuzz_${name} fuzz/main.cpp)
    target_compile_definitions(fuzz_${name} PRIVATE GPCLAB_FUZZ_TARGET=fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_targets)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzz_${name} plugins)
    add_dependencies(fuzzers fuzz_${name})
  endforeach()
endif()
