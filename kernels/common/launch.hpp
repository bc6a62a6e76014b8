// Host helpers for sizing launches and reporting their errors.
#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdint>

#include "common/status.hpp"

namespace kernels {

// Enough blocks to fill any GPU. Kernels reach the rest of their work with a grid-stride loop.
inline constexpr int64_t kMaxGridBlocks = int64_t{1} << 22;

// The grid for `items` pieces of work, of which a block takes `per_block` at a time.
inline unsigned grid_for(int64_t items, int64_t per_block) {
  const int64_t blocks = items / per_block + (items % per_block != 0 ? 1 : 0);
  return static_cast<unsigned>(std::clamp<int64_t>(blocks, 1, kMaxGridBlocks));
}

inline Status status_of(hipError_t error) {
  return error == hipSuccess ? Status::kSuccess : Status::kDeviceError;
}

// Rounds a thread count up to whole warps of the current device.
inline hipError_t round_up_to_warps(int threads, int* rounded) {
  int device = 0;
  int lanes = 1;
  hipError_t error = hipGetDevice(&device);
  if (error == hipSuccess) {
    error = hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, device);
  }
  *rounded = (threads + lanes - 1) / lanes * lanes;
  return error;
}

}  // namespace kernels
