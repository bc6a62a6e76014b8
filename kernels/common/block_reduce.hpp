// A reduction over the threads of a one-dimensional block of whole warps.
#pragma once

#include <hip/hip_runtime.h>

namespace kernels {

// The narrowest warp of any GPU, which bounds how many warps a block can have.
inline constexpr int kMinLanes = 32;

// Other types join in by overloading this function.
__device__ inline float shuffle_down(float value, int distance) {
  return __shfl_down(value, distance);
}

// Returns the result to every thread. `scratch` is shared memory with an element for each warp; it
// is free again on return.
template <class T, class Combine>
__device__ T block_reduce(T value, T* scratch, Combine combine) {
  const int thread = static_cast<int>(threadIdx.x);
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    value = combine(value, shuffle_down(value, distance));
  }
  if (thread % warpSize == 0) scratch[thread / warpSize] = value;
  __syncthreads();
  const int warps = static_cast<int>(blockDim.x) / warpSize;
  T result = scratch[0];
  for (int warp = 1; warp < warps; ++warp) result = combine(result, scratch[warp]);
  __syncthreads();
  return result;
}

}  // namespace kernels
