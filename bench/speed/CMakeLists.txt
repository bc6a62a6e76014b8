# The floors and the timing are plain code from the project's own compiler.
add_library(bench_speed_host STATIC EXCLUDE_FROM_ALL main.cpp loops.cpp)
target_compile_options(bench_speed_host PRIVATE -O2 -fno-vectorize -fno-slp-vectorize -fomit-frame-pointer)

warpfuzz_gpu_program(bench_speed ARCH gfx90a SOURCES kernels.hip scan.hip
                     LINK bench_speed_host EXCLUDE_FROM_ALL)
warpfuzz_gpu_program(bench_speed_coverage ARCH gfx90a SOURCES kernels.hip scan.hip
                     FLAGS --device-coverage LINK bench_speed_host EXCLUDE_FROM_ALL)
