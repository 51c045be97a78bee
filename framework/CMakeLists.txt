add_library(gpclab SHARED)
add_library(gpclab::gpclab ALIAS gpclab)

# Each layer is one translation unit, and includes only the layers listed before it.
function(layer name)
  list(TRANSFORM ARGN PREPEND src/${name}/)
  target_sources(gpclab PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${name})
endfunction()

layer(base context.cpp error.cpp files.cpp lines.cpp matrix.cpp memory.cpp parallel.cpp
           process.cpp random.cpp text.cpp)
layer(numerics blas.cpp blocks.cpp clustering.cpp linalg.cpp optimize.cpp quadrature.cpp
               sampling.cpp special.cpp)
layer(registry compatibility.cpp config.cpp config_paths.cpp hyperparameter.cpp loader.cpp
               registry.cpp resolve.cpp schema.cpp yaml.cpp)
layer(data arff.cpp cases.cpp cells.cpp columns.cpp csv.cpp dataset.cpp delimited.cpp inputs.cpp
           layout.cpp libsvm.cpp matrix_file.cpp reader.cpp rows.cpp)
layer(model coupled.cpp coupled_factors.cpp decision.cpp inference.cpp kernel.cpp likelihood.cpp
            mixture.cpp newton.cpp orthant_form.cpp parametric.cpp particles.cpp posterior.cpp
            prediction.cpp preprocessor.cpp prior.cpp saved.cpp sites.cpp sparse.cpp)
layer(study agenda.cpp choice.cpp comparison.cpp data_source.cpp expectation.cpp figure_request.cpp
            method.cpp model_file.cpp override.cpp portrait.cpp provenance.cpp record.cpp
            record_json.cpp results.cpp runner.cpp scoring.cpp store.cpp study.cpp sweep.cpp
            watchdog.cpp)
layer(report contours.cpp findings.cpp gallery.cpp gnuplot.cpp markup.cpp page.cpp plots_of_models.cpp
             plots_of_predictions.cpp plots_of_scores.cpp report.cpp scene.cpp sheets.cpp standings.cpp
             statistics.cpp text_table.cpp trouble.cpp)

# These include themselves once for each instruction set, so they must stand alone.
target_sources(gpclab PRIVATE src/base/simd_philox.cpp src/numerics/simd_product.cpp
                              src/numerics/simd_special.cpp)

set_target_properties(gpclab PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_include_directories(gpclab PUBLIC include PRIVATE src)
target_compile_features(gpclab PUBLIC cxx_std_20)
# With one alignment on both sides, matrices may cross to code built for wider instructions.
target_compile_definitions(gpclab PUBLIC EIGEN_MAX_ALIGN_BYTES=64
                                  PRIVATE BOOST_DLL_USE_STD_FS GPCLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpclab
  PUBLIC Eigen3::Eigen
  PRIVATE Boost::headers fmt::fmt nlohmann_json::nlohmann_json PkgConfig::highway PkgConfig::nlopt
          PkgConfig::openblas PkgConfig::yaml_cpp TBB::tbb ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_link_options(gpclab PRIVATE LINKER:-Bsymbolic-functions ${GPCLAB_NO_UNDEFINED})
target_compile_options(gpclab PRIVATE -fno-semantic-interposition)

if(GPCLAB_FUZZ)
  target_compile_options(gpclab PRIVATE -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)
endif()

# The library runs this beside its plugins.
add_executable(read_mat read_mat/main.cpp)
set_target_properties(read_mat PROPERTIES
  OUTPUT_NAME read-mat RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/gpclab)
target_link_libraries(read_mat PRIVATE Boost::headers fmt::fmt PkgConfig::matio)
add_dependencies(gpclab read_mat)

# The library with its private headers, for the program and the tests.
add_library(gpclab_internal INTERFACE)
target_include_directories(gpclab_internal INTERFACE src)
target_link_libraries(gpclab_internal INTERFACE gpclab fmt::fmt nlohmann_json::nlohmann_json)

add_executable(program cli/command_line.cpp cli/convert.cpp cli/data_flags.cpp cli/fit.cpp
                       cli/main.cpp cli/orthant.cpp cli/outcome.cpp cli/output.cpp cli/plugin.cpp
                       cli/predict.cpp cli/report.cpp cli/run.cpp cli/status_line.cpp
                       cli/verdict.cpp)
set_target_properties(program PROPERTIES OUTPUT_NAME gpclab UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(program PRIVATE gpclab_internal Boost::program_options)
