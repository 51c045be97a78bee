find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(matio REQUIRED IMPORTED_TARGET matio)
pkg_check_modules(nlopt REQUIRED IMPORTED_TARGET nlopt)
pkg_check_modules(yaml_cpp REQUIRED IMPORTED_TARGET yaml-cpp)

# LIBSVM ships no package description.
find_path(SVM_INCLUDE_DIR svm.h PATH_SUFFIXES libsvm REQUIRED)
find_library(SVM_LIBRARY svm REQUIRED)
add_library(svm::svm UNKNOWN IMPORTED)
set_target_properties(svm::svm PROPERTIES IMPORTED_LOCATION ${SVM_LIBRARY}
                                          INTERFACE_INCLUDE_DIRECTORIES ${SVM_INCLUDE_DIR})

# Debian keeps each flavour of OpenBLAS in a folder of its own. Ask for the one that is safe under
# TBB, whichever the system prefers; the library checks again when it runs.
set(ENV{PKG_CONFIG_PATH}
    "$ENV{PKG_CONFIG_PATH}:/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/openblas-pthread/pkgconfig")
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)
