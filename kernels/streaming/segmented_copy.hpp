// Copies many ranges of one array into another, with offsets of the caller's type.
#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdint>

#include "common/launch.hpp"

namespace kernels::streaming {

inline constexpr int kCopyThreads = 256;
inline constexpr int kCopyTile = kCopyThreads * 16;
// The least that any vendor allows on a grid's y axis.
inline constexpr int kMaxGridRows = 65535;

// Each range must end within Offset's maximum.
template <class Offset>
struct Segment {
  Offset from;
  Offset to;
  Offset length;
};

// The grid's y axis runs over segments, and its x axis over the tiles of one.
template <class Offset, class T>
__global__ void copy_tiles(const T* in, T* out, const Segment<Offset>* segments, int count) {
  for (int64_t s = blockIdx.y; s < count; s += gridDim.y) {
    const Segment<Offset> segment = segments[s];
    const int64_t length = static_cast<int64_t>(segment.length);
    for (int64_t tile = blockIdx.x; tile * kCopyTile < length; tile += gridDim.x) {
      const Offset first = static_cast<Offset>(tile) * kCopyTile;
      const Offset left = segment.length - first;
      const int valid = left < kCopyTile ? static_cast<int>(left) : kCopyTile;
      const T* source = in + (segment.from + first);
      T* target = out + (segment.to + first);
      for (int i = static_cast<int>(threadIdx.x); i < valid; i += kCopyThreads) {
        target[i] = source[i];
      }
    }
  }
}

// `segments` is a device array whose target ranges do not overlap. `longest` only sizes the grid:
// the length of the longest segment is best, but any value is correct.
template <class Offset, class T>
Status segmented_copy(const T* in, T* out, const Segment<Offset>* segments, int count,
                      Offset longest, hipStream_t stream = nullptr) {
  if (count < 0) return Status::kInvalidArgument;
  if (count == 0) return Status::kSuccess;
  const dim3 grid(grid_for(static_cast<int64_t>(longest), kCopyTile),
                  std::min(count, kMaxGridRows));
  copy_tiles<<<grid, kCopyThreads, 0, stream>>>(in, out, segments, count);
  return status_of(hipGetLastError());
}

}  // namespace kernels::streaming
