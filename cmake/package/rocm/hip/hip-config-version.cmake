# The version is that of the headers that warpfuzz-cc will use.
include("${CMAKE_CURRENT_LIST_DIR}/headers.cmake")
set(PACKAGE_VERSION ${_warpfuzz_hip_version})
if(NOT PACKAGE_FIND_VERSION VERSION_GREATER PACKAGE_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_FIND_VERSION VERSION_EQUAL PACKAGE_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
