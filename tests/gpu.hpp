// Lets a test build as HIP or as CUDA: GPU(Malloc) is hipMalloc or cudaMalloc.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#endif
