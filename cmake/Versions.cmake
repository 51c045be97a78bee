# Sets NAME_MINIMUM for each line of minimum-versions.txt.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/minimum-versions.txt)
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/minimum-versions.txt lines REGEX "^[a-z]")
foreach(line ${lines})
  string(REGEX MATCH "^([^ ]+) +([^ ]+)" matched "${line}")
  set(${CMAKE_MATCH_1}_MINIMUM ${CMAKE_MATCH_2})
endforeach()

# require_version(NAME FOUND) stops the configuration if that version is too old.
function(require_version name found)
  if("${found}" VERSION_LESS "${${name}_MINIMUM}")
    message(FATAL_ERROR "gpclab needs ${name} ${${name}_MINIMUM} or later, but found '${found}'. "
                        "'scripts/setup --conda' takes newer libraries from conda-forge.")
  endif()
endfunction()

# require_header_version(NAME HEADER MACRO...) reads the parts of the version from these macros.
function(require_header_version name header)
  set(parts "")
  foreach(macro ${ARGN})
    file(STRINGS ${header} line REGEX "^# *define +${macro} +[0-9]+")
    string(REGEX MATCH "${macro} +([0-9]+)" matched "${line}")
    list(APPEND parts ${CMAKE_MATCH_1})
  endforeach()
  list(JOIN parts . found)
  if(name STREQUAL libsvm)
    # Version 3.24 is written as 324.
    string(REGEX REPLACE "(..)$" ".\\1" found "${found}")
  endif()
  require_version(${name} "${found}")
endfunction()
