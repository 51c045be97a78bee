# On 64-bit Arm the vectorised units use NEON, which every such processor has. SVE's vectors have no
# size, so they cannot be held in arrays, as these units hold theirs.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
  # Older versions lack some of those names.
  set(highway_MINIMUM 1.0)
endif()
