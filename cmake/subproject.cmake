# warpfuzz inside another project, through FetchContent or add_subdirectory. It needs clang 22 and
# none of that project's flags, so it is built as a project of its own.
include(ExternalProject)

set(WARPFUZZ_BUILD_DIR "${CMAKE_CURRENT_BINARY_DIR}/build" CACHE PATH "Where warpfuzz is built")
ExternalProject_Add(warpfuzz_build
  SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}"
  BINARY_DIR "${WARPFUZZ_BUILD_DIR}"
  CMAKE_ARGS -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS=
             -DWARPFUZZ_BUILD_TESTS=OFF
  INSTALL_COMMAND ""
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS "${WARPFUZZ_BUILD_DIR}/bin/warpfuzz-cc"
  EXCLUDE_FROM_ALL ON)

set_property(GLOBAL PROPERTY WARPFUZZ_ROOT "${WARPFUZZ_BUILD_DIR}")
include("${CMAKE_CURRENT_LIST_DIR}/package/functions.cmake")
