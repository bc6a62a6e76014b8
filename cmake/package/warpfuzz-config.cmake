# find_package(warpfuzz): gives warpfuzz_add_test() and warpfuzz_add_fuzzer().
get_filename_component(_warpfuzz_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set_property(GLOBAL PROPERTY WARPFUZZ_ROOT "${_warpfuzz_root}")
include("${CMAKE_CURRENT_LIST_DIR}/functions.cmake")
