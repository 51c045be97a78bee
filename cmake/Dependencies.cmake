include(${CMAKE_CURRENT_LIST_DIR}/Versions.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Highway.cmake)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  require_version(gcc ${CMAKE_CXX_COMPILER_VERSION})
endif()

# The versions are checked afterwards, since some packages refuse a request for an older major one.
find_package(Boost REQUIRED CONFIG COMPONENTS program_options)
require_version(boost ${Boost_VERSION})
find_package(Eigen3 REQUIRED NO_MODULE)
require_version(eigen ${Eigen3_VERSION})
find_package(fmt REQUIRED)
require_version(fmt ${fmt_VERSION})
find_package(HDF5 REQUIRED COMPONENTS C)
require_version(hdf5 ${HDF5_VERSION})
find_package(Iconv REQUIRED)
find_package(nanoflann REQUIRED)
require_version(nanoflann ${nanoflann_VERSION})
find_package(nlohmann_json REQUIRED)
require_version(nlohmann ${nlohmann_json_VERSION})
find_package(TBB REQUIRED)
require_version(tbb ${TBB_VERSION})
find_package(ZLIB ${zlib_MINIMUM} REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(expat REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(nlopt REQUIRED IMPORTED_TARGET nlopt)
pkg_check_modules(yaml_cpp REQUIRED IMPORTED_TARGET yaml-cpp)
foreach(name expat highway libzip nlopt yaml_cpp)
  require_version(${name} ${${name}_VERSION})
endforeach()

# LIBSVM ships no package description, and conda-forge's of matio names a package that has none.
# That of utf8proc passes on a definition that is meant for its own build.
foreach(name matio svm utf8proc)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  # Beside the library first: the system's header may be of another version, with other structs.
  get_filename_component(folder ${${name}_LIBRARY} DIRECTORY)
  find_path(${name}_INCLUDE_DIR ${name}.h HINTS ${folder}/../include PATH_SUFFIXES lib${name} REQUIRED)
  add_library(${name}::${name} UNKNOWN IMPORTED)
  set_target_properties(${name}::${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endforeach()
require_header_version(matio ${matio_INCLUDE_DIR}/matio_pubconf.h
                       MATIO_MAJOR_VERSION MATIO_MINOR_VERSION MATIO_RELEASE_LEVEL)
require_header_version(libsvm ${svm_INCLUDE_DIR}/svm.h LIBSVM_VERSION)
require_header_version(utf8proc ${utf8proc_INCLUDE_DIR}/utf8proc.h UTF8PROC_VERSION_MAJOR UTF8PROC_VERSION_MINOR)

# Debian keeps each flavour of OpenBLAS in a folder of its own. Ask for the one that is safe under
# TBB, whichever the system prefers; the library checks again when it runs.
set(ENV{PKG_CONFIG_PATH}
    "$ENV{PKG_CONFIG_PATH}:/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-pthread/pkgconfig")
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)
require_version(openblas ${openblas_VERSION})

# The static library is preferred, since a shared one has a single number of threads for all its users.
add_library(openblas::openblas INTERFACE IMPORTED)
find_file(openblas_ARCHIVE libopenblas.a PATHS ${openblas_LIBRARY_DIRS} NO_DEFAULT_PATH)
if(openblas_ARCHIVE)
  target_include_directories(openblas::openblas INTERFACE ${openblas_INCLUDE_DIRS})
  target_link_libraries(openblas::openblas INTERFACE ${openblas_ARCHIVE} -l:libgfortran.so.5)
else()
  target_link_libraries(openblas::openblas INTERFACE PkgConfig::openblas)
endif()
