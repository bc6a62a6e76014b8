# Asks warpfuzz-cc for the folder and the version of the HIP headers.
get_filename_component(_warpfuzz_cc "${CMAKE_CURRENT_LIST_DIR}/../../../../../../bin/warpfuzz-cc" ABSOLUTE)
set(_warpfuzz_flags -x c -E -dD -include hip/hip_version.h /dev/null)
if(WARPFUZZ_ROCM_PATH)
  list(APPEND _warpfuzz_flags "--rocm-path=${WARPFUZZ_ROCM_PATH}")
endif()
execute_process(COMMAND "${_warpfuzz_cc}" ${_warpfuzz_flags} OUTPUT_VARIABLE _warpfuzz_text)
if(NOT _warpfuzz_text MATCHES "\"([^\"]*)/hip/hip_version.h\"")
  message(FATAL_ERROR "The HIP headers are missing. `warpfuzz doctor` says how to get them.")
endif()
set(_warpfuzz_hip_include "${CMAKE_MATCH_1}")
string(REGEX MATCH "_MAJOR ([0-9]+).*HIP_VERSION_MINOR ([0-9]+).*HIP_VERSION_PATCH ([0-9]+)"
       _warpfuzz_text "${_warpfuzz_text}")
set(_warpfuzz_hip_version ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${CMAKE_MATCH_3})
