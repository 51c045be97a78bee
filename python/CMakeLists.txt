# The package gpclab, in build/python. The system's Python is preferred to any that comes earlier on
# the PATH, unless Python_EXECUTABLE or an active environment says otherwise.
if(NOT Python_EXECUTABLE AND NOT DEFINED ENV{VIRTUAL_ENV} AND NOT DEFINED ENV{CONDA_PREFIX})
  set(Python_ROOT_DIR /usr)
endif()
find_package(Python ${python_MINIMUM} COMPONENTS Interpreter Development.Module)
find_path(pybind11_INCLUDE_DIR pybind11/pybind11.h)
if(NOT Python_FOUND OR NOT pybind11_INCLUDE_DIR)
  if(GPCLAB_PYTHON STREQUAL REQUIRED)
    message(FATAL_ERROR "The Python package needs Python's headers and pybind11")
  endif()
  message(WARNING "The Python package is left out, since it needs Python's headers and pybind11")
  return()
endif()
require_header_version(pybind11 ${pybind11_INCLUDE_DIR}/pybind11/detail/common.h
                       PYBIND11_VERSION_MAJOR PYBIND11_VERSION_MINOR)
set(GPCLAB_PYTHON_EXECUTABLE ${Python_EXECUTABLE} CACHE INTERNAL "The interpreter that the package is built for")

set(package ${CMAKE_CURRENT_BINARY_DIR}/gpclab)
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/gpclab gpclab/*.py gpclab/*.pyi gpclab/py.typed)
foreach(name ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/gpclab/${name} ${package}/${name} SYMBOLIC)
endforeach()

Python_add_library(bindings MODULE WITH_SOABI)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS bindings/*.cpp)
list(FILTER sources EXCLUDE REGEX /interpolant.cpp$)
add_unit(bindings bindings ${sources})
use_profile(bindings light)
target_include_directories(bindings PRIVATE bindings)
target_include_directories(bindings SYSTEM PRIVATE ${pybind11_INCLUDE_DIR})
target_compile_options(bindings PRIVATE -fvisibility=hidden)
# The libraries lie within the package in a wheel, and above it in an installed tree.
set_target_properties(bindings PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} DEFINE_SYMBOL ""
  INSTALL_RPATH "$ORIGIN/_native/lib;$ORIGIN/../../.." INSTALL_RPATH_USE_LINK_PATH ON)

add_library(interpolant OBJECT bindings/components/interpolant.cpp)
use_profile(interpolant optimized)
target_include_directories(interpolant PRIVATE bindings)
target_link_libraries(interpolant PRIVATE gpclab::core Boost::headers)
target_link_libraries(bindings PRIVATE commands interpolant Boost::headers)

# The modules that are written from the schemas, such as gpclab.kernels.
get_property(plugins GLOBAL PROPERTY GPCLAB_BUILT_IN)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated.txt)
set(writer ${PROJECT_SOURCE_DIR}/cmake/write_python_modules.py)
add_custom_command(OUTPUT ${generated}
  COMMAND ${CMAKE_COMMAND} -E env --unset=GPCLAB_PLUGIN_PATH PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}
          ${Python_EXECUTABLE} -B ${writer} ${package}
  COMMAND ${CMAKE_COMMAND} -E touch ${generated}
  DEPENDS bindings ${plugins} ${writer} gpclab/_schemas.py VERBATIM)
add_custom_target(python ALL DEPENDS ${generated})

set(destination lib/python3/dist-packages/gpclab)
install(TARGETS bindings DESTINATION ${destination})
install(DIRECTORY gpclab/ DESTINATION ${destination} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${package}/ DESTINATION ${destination} FILES_MATCHING REGEX "/[a-z]+\\.py$" PATTERN __pycache__ EXCLUDE)
