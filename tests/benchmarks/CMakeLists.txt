add_custom_target(benchmarks)
foreach(name coverage inference many_classes memory peers rates reading samplers scaling tuning)
  add_executable(benchmark_${name} ${name}.cpp)
  target_link_libraries(benchmark_${name} PRIVATE gpclab_internal)
  target_compile_options(benchmark_${name} PRIVATE -O1)  # the work is in the library
  add_dependencies(benchmark_${name} plugins program)
  add_dependencies(benchmarks benchmark_${name})
endforeach()
target_include_directories(benchmark_coverage PRIVATE ..)
target_compile_definitions(benchmark_coverage PRIVATE
                           GPCLAB_HARD_INPUTS="${PROJECT_SOURCE_DIR}/tests/reference/hard-inputs")
target_compile_definitions(benchmark_peers PRIVATE GPCLAB_BENCHMARKS="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(benchmark_rates PRIVATE PkgConfig::openblas ${CMAKE_DL_LIBS})
