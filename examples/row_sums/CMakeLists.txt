# A small HIP library with properties. Copy this folder to start a project of your own.
cmake_minimum_required(VERSION 3.25)
project(row_sums LANGUAGES NONE)

set(WARPFUZZ_GIT_URL "" CACHE STRING "Fetch warpfuzz from here instead of using an installed one")
set(WARPFUZZ_GIT_TAG main CACHE STRING "The commit, tag or branch to fetch")
if(WARPFUZZ_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(warpfuzz GIT_REPOSITORY ${WARPFUZZ_GIT_URL} GIT_TAG ${WARPFUZZ_GIT_TAG})
  FetchContent_MakeAvailable(warpfuzz)
else()
  find_package(warpfuzz 0.1 REQUIRED)
endif()

enable_testing()
warpfuzz_add_test(row_sums_test SOURCES row_sums.hip properties.cpp)
warpfuzz_add_fuzzer(row_sums_fuzzer SOURCES row_sums.hip properties.cpp)
