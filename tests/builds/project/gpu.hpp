// Lets the library build as HIP or as CUDA.
#pragma once

#ifdef __CUDACC__
#define GPU(name) cuda##name
#else
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#endif

// Defined in step.cu when device code is relocatable.
#ifdef SEPARATE_STEP
extern __device__ int offset;
__device__ int step(int value);
#else
__device__ inline int step(int value) { return 3 * value; }
constexpr int offset = 1;
#endif
