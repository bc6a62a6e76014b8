# The CMake files that users load, copied into the build tree where an installation has them.
function(_warpfuzz_copy pattern from to)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${from} ${from}/${pattern})
  foreach(file IN LISTS files)
    configure_file(${from}/${file} ${PROJECT_BINARY_DIR}/${to}/${file} COPYONLY)
  endforeach()
endfunction()
_warpfuzz_copy(*.cmake ${PROJECT_SOURCE_DIR}/cmake/package lib/cmake/warpfuzz)
_warpfuzz_copy(*/*.cmake ${PROJECT_SOURCE_DIR}/cmake/package/rocm lib/warpfuzz/rocm/lib/cmake)
