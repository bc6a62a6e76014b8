warpfuzz_gpu_program(bench_hiprtc ARCH gfx90a SOURCES shapes.cpp FLAGS -O0 LINK -lhiprtc)
add_test(NAME bench.hiprtc.runs
  COMMAND ${CMAKE_CURRENT_BINARY_DIR}/bench_hiprtc ${CMAKE_CURRENT_SOURCE_DIR}/attention.hip 1)
