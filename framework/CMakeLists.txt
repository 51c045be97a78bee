# What every unit needs in order to include the public headers. With one alignment on both sides,
# matrices may cross to code that is built for wider instructions.
set(public_definitions EIGEN_MAX_ALIGN_BYTES=64)
add_library(public_headers INTERFACE)
target_include_directories(public_headers INTERFACE include)
target_compile_definitions(public_headers INTERFACE ${public_definitions})
target_link_libraries(public_headers INTERFACE Eigen3::Eigen)

# Code with numerical loops is fully optimised. The rest spends its time in calls to that code.
add_profile(optimized framework/precompiled/common.hpp ${GPCLAB_FULL_OPTIMIZATION})
add_profile(light framework/precompiled/common.hpp ${GPCLAB_LIGHT_OPTIMIZATION})

add_library(eigen_instances STATIC precompiled/eigen_instances.cpp)
target_link_libraries(eigen_instances PRIVATE public_headers)
target_compile_options(eigen_instances PRIVATE -ffunction-sections "$<$<CONFIG:Release>:${GPCLAB_FULL_OPTIMIZATION}>")
target_link_options(eigen_instances INTERFACE LINKER:--gc-sections,--exclude-libs,libeigen_instances.a)

# Two libraries. Plugins link the core alone; programs link the study library, which rests on it.
add_library(core SHARED)
add_library(study SHARED)
set_target_properties(core PROPERTIES OUTPUT_NAME gpclab)
set_target_properties(study PROPERTIES OUTPUT_NAME gpclab_study)
add_library(gpclab INTERFACE)
target_link_libraries(gpclab INTERFACE study core)
foreach(name core study gpclab)
  add_library(gpclab::${name} ALIAS ${name})
endforeach()

add_library(private_headers INTERFACE)
target_include_directories(private_headers INTERFACE src)
target_compile_definitions(private_headers INTERFACE BOOST_DLL_USE_STD_FS GPCLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(private_headers INTERFACE
  public_headers Boost::headers fmt::fmt nlohmann_json::nlohmann_json PkgConfig::highway TBB::tbb)
if(GPCLAB_FUZZ)
  target_compile_options(private_headers INTERFACE -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)
endif()

# This library holds a copy of OpenBLAS, and shows none of its symbols. So it shares neither threads
# nor routines with the BLAS of a host such as numpy, whichever of them is loaded first.
add_library(blas SHARED src/numerics/blas.cpp)
set_target_properties(blas PROPERTIES OUTPUT_NAME gpclab_blas)
use_profile(blas optimized)
target_include_directories(blas PRIVATE include src)
target_link_libraries(blas PRIVATE public_headers openblas::openblas)
target_link_options(blas PRIVATE LINKER:--exclude-libs,ALL,--wrap=openblas_num_threads_env ${GPCLAB_NO_UNDEFINED})

set(core_dependencies
    blas PkgConfig::nlopt PkgConfig::yaml_cpp utf8proc::utf8proc ZLIB::ZLIB Iconv::Iconv
    ${CMAKE_DL_LIBS})

# add_layer(LIBRARY NAME PROFILE) adds the folder src/NAME to the library, as one unit.
function(add_layer library name profile)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(simd_[a-z]+|blas).cpp$")
  add_library(${name}_layer OBJECT)
  add_unit(${name}_layer ${name} ${sources})
  use_profile(${name}_layer ${profile})
  target_link_libraries(${name}_layer PRIVATE private_headers ${${library}_dependencies})
  target_link_libraries(${library} PRIVATE ${name}_layer)
endfunction()

# Of a template that several layers use, the linker keeps the first copy. So optimised ones lead.
add_layer(core model optimized)
add_layer(core numerics optimized)
add_layer(core data optimized)
add_layer(core base optimized)
add_layer(core registry light)
add_layer(study study light)
add_layer(study report light)
add_layer(study check light)

# Only the reader of workbooks needs these.
target_link_libraries(data_layer PRIVATE PkgConfig::expat PkgConfig::libzip)

# Highway's sources include themselves once for each instruction set, so they stand alone.
file(GLOB vectorized CONFIGURE_DEPENDS src/*/simd_*.cpp)
target_sources(core PRIVATE ${vectorized})

# A cell's hash covers the study layer, but not the report and the checks in the same library.
file(GLOB_RECURSE hashed CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     include/gpclab/study/*.hpp src/study/*.[ch]pp)
set(hash_script ${PROJECT_SOURCE_DIR}/cmake/StudyLayerHash.cmake)
set(hash_source ${CMAKE_CURRENT_BINARY_DIR}/study_layer_hash.cpp)
add_custom_command(OUTPUT ${hash_source} DEPENDS ${hashed} ${hash_script}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${hashed}" -DOUTPUT=${hash_source} -P ${hash_script}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
target_sources(study PRIVATE ${hash_source})

foreach(name core study)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${name} PRIVATE private_headers)
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic-functions ${GPCLAB_NO_UNDEFINED})
endforeach()
target_compile_features(core PUBLIC cxx_std_20)
target_compile_definitions(core PUBLIC ${public_definitions})
target_link_libraries(core PUBLIC Eigen3::Eigen)
target_link_libraries(study PUBLIC core PRIVATE blas)

# The core runs this program, which is installed beside its plugins.
add_executable(read_mat read_mat/main.cpp)
set_target_properties(read_mat PROPERTIES
  OUTPUT_NAME read-mat RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/gpclab)
target_link_libraries(read_mat PRIVATE Boost::headers fmt::fmt matio::matio HDF5::HDF5)
target_compile_options(read_mat PRIVATE $<$<CONFIG:Release>:-O1>)
add_dependencies(core read_mat)

# The libraries with their private headers, for the tests.
add_library(gpclab_internal INTERFACE)
target_include_directories(gpclab_internal INTERFACE src)
target_link_libraries(gpclab_internal INTERFACE gpclab blas fmt::fmt nlohmann_json::nlohmann_json)

# The commands see only the public headers. The program and the Python package both have them.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*/*.cpp)
add_library(commands OBJECT)
add_unit(commands cli ${sources})
use_profile(commands light)
target_include_directories(commands PUBLIC cli)
target_link_libraries(commands PUBLIC gpclab::gpclab Boost::program_options)

add_executable(program cli/main.cpp)
set_target_properties(program PROPERTIES OUTPUT_NAME gpclab)
target_link_libraries(program PRIVATE commands)
