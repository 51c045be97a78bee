cmake_minimum_required(VERSION 3.22)
project(my_component LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The hint is the gpclab that wrote this file; -DCMAKE_PREFIX_PATH=DIR chooses another.
find_package(gpclab REQUIRED HINTS @PREFIX@)
gpclab_add_plugin(my_component my_component.cpp)
