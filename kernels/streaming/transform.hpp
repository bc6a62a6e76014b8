// Applies a function to every element of an array, with indices of the caller's type.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdint>

#include "common/launch.hpp"

namespace kernels::streaming {

inline constexpr int kTransformThreads = 256;
inline constexpr int kTransformItems = 16;
inline constexpr int kTransformTile = kTransformThreads * kTransformItems;

// Counts in tiles, because the index one tile past the end may not fit in an Offset.
template <class Offset, class In, class Out, class Function>
__global__ void transform_tiles(const In* in, Out* out, Offset count, Function function) {
  const int64_t tiles = (count - 1) / kTransformTile + 1;
  for (int64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const Offset first = static_cast<Offset>(tile) * kTransformTile;
    const Offset left = count - first;
    const int valid = left < kTransformTile ? static_cast<int>(left) : kTransformTile;
    for (int i = static_cast<int>(threadIdx.x); i < valid; i += kTransformThreads) {
      out[first + i] = function(in[first + i]);
    }
  }
}

// Sets out[i] = function(in[i]) for each i below `count`, which may be Offset's maximum.
template <class Offset, class In, class Out, class Function>
Status transform(const In* in, Out* out, Offset count, Function function,
                 hipStream_t stream = nullptr) {
  if (count == 0) return Status::kSuccess;
  if (static_cast<int64_t>(count) < 0) return Status::kInvalidArgument;
  const unsigned grid = grid_for(static_cast<int64_t>(count), kTransformTile);
  transform_tiles<<<grid, kTransformThreads, 0, stream>>>(in, out, count, function);
  return status_of(hipGetLastError());
}

}  // namespace kernels::streaming
