add_library(gpclab SHARED)
add_library(gpclab::gpclab ALIAS gpclab)

# Each layer is one translation unit, and includes only the layers listed before it.
function(layer name)
  list(TRANSFORM ARGN PREPEND src/${name}/)
  target_sources(gpclab PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${name})
endfunction()

layer(base context.cpp error.cpp files.cpp lines.cpp matrix.cpp memory.cpp parallel.cpp
           process.cpp random.cpp text.cpp unicode.cpp)
layer(numerics anderson.cpp blas.cpp blocks.cpp clustering.cpp linalg.cpp optimize.cpp
               quadrature.cpp sampling.cpp special.cpp)
layer(registry compatibility.cpp config.cpp config_paths.cpp hyperparameter.cpp loader.cpp
               registry.cpp resolve.cpp schema.cpp yaml.cpp)
layer(data arff.cpp cases.cpp cells.cpp columns.cpp csv.cpp dataset.cpp delimited.cpp inputs.cpp
           kernel_matrix.cpp labels.cpp layout.cpp libsvm.cpp matrix_file.cpp moments.cpp reader.cpp
           rows.cpp spellings.cpp)
layer(model coupled.cpp coupled_factors.cpp covariance.cpp decision.cpp estimator.cpp
            inference.cpp kernel.cpp ladder.cpp likelihood.cpp low_rank.cpp mixture.cpp newton.cpp
            orthant_form.cpp parametric.cpp particles.cpp posterior.cpp prediction.cpp
            prediction_parts.cpp preprocessor.cpp prior.cpp saved.cpp site_inference.cpp
            site_sweeps.cpp sites.cpp sparse.cpp)
layer(study agenda.cpp choice.cpp comparison.cpp data_source.cpp expectation.cpp figure_request.cpp
            memory_need.cpp method.cpp model_file.cpp override.cpp planner.cpp portrait.cpp
            provenance.cpp record.cpp record_json.cpp report_files.cpp results.cpp runner.cpp
            scoring.cpp shards.cpp source_values.cpp store.cpp stored_study.cpp study.cpp sweep.cpp
            watchdog.cpp)
layer(report averages.cpp contours.cpp findings.cpp gallery.cpp gnuplot.cpp markup.cpp page.cpp
             plots_of_models.cpp plots_of_predictions.cpp plots_of_scores.cpp report.cpp scene.cpp
             sheets.cpp significance.cpp standings.cpp text_table.cpp trouble.cpp)

# These include themselves once for each instruction set, so they must stand alone.
target_sources(gpclab PRIVATE src/base/simd_philox.cpp src/numerics/simd_product.cpp
                              src/numerics/simd_special.cpp)

set_target_properties(gpclab PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_include_directories(gpclab PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_compile_features(gpclab PUBLIC cxx_std_20)
# With one alignment on both sides, matrices may cross to code built for wider instructions.
target_compile_definitions(gpclab PUBLIC EIGEN_MAX_ALIGN_BYTES=64
                                  PRIVATE BOOST_DLL_USE_STD_FS GPCLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpclab
  PUBLIC Eigen3::Eigen
  PRIVATE Boost::headers fmt::fmt nlohmann_json::nlohmann_json PkgConfig::highway PkgConfig::nlopt
          PkgConfig::openblas PkgConfig::yaml_cpp TBB::tbb utf8proc::utf8proc ZLIB::ZLIB
          ${CMAKE_DL_LIBS})
target_link_options(gpclab PRIVATE LINKER:-Bsymbolic-functions ${GPCLAB_NO_UNDEFINED})
target_compile_options(gpclab PRIVATE -fno-semantic-interposition)

if(GPCLAB_FUZZ)
  target_compile_options(gpclab PRIVATE -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)
endif()

# The library runs this beside its plugins.
add_executable(read_mat read_mat/main.cpp)
set_target_properties(read_mat PROPERTIES
  OUTPUT_NAME read-mat RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/gpclab)
target_link_libraries(read_mat PRIVATE Boost::headers fmt::fmt matio::matio)
add_dependencies(gpclab read_mat)

# The library with its private headers, for the program and the tests.
add_library(gpclab_internal INTERFACE)
target_include_directories(gpclab_internal INTERFACE src)
target_link_libraries(gpclab_internal INTERFACE gpclab fmt::fmt nlohmann_json::nlohmann_json)

set(commands command_line.cpp commands.cpp convert.cpp data_flags.cpp fit.cpp main.cpp orthant.cpp
             outcome.cpp output.cpp plugin.cpp plugin_check.cpp plugin_describe.cpp plugin_new.cpp
             plugin_schema.cpp predict.cpp report.cpp run.cpp slurm.cpp status_line.cpp
             study_flags.cpp submit.cpp verdict.cpp)
set(checks examination.cpp fits.cpp inferences.cpp kernels.cpp likelihoods.cpp oracle.cpp
           specimen.cpp study_parts.cpp)
list(TRANSFORM commands PREPEND cli/)
list(TRANSFORM checks PREPEND cli/check/)
set_source_files_properties(${commands} PROPERTIES UNITY_GROUP commands)
set_source_files_properties(${checks} PROPERTIES UNITY_GROUP checks)
add_executable(program ${commands} ${checks})
set_target_properties(program PROPERTIES OUTPUT_NAME gpclab UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_link_libraries(program PRIVATE gpclab_internal Boost::program_options)
target_compile_options(program PRIVATE $<$<CONFIG:Release>:-O2>)  # its time is spent in the library
