# warpfuzz-cc links relocatable device code when it links the program, so CMake must not run nvlink.
set(CMAKE_CUDA_COMPILER_HAS_DEVICE_LINK_PHASE OFF)
