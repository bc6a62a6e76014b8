// Arithmetic on probabilities that are held as their logarithms.
#pragma once

#include <hip/hip_runtime.h>

#include <limits>

namespace kernels {

inline constexpr float kLogZero = -std::numeric_limits<float>::infinity();

__device__ inline float log_add(float a, float b) {
  if (a == kLogZero) return b;
  if (b == kLogZero) return a;
  return fmaxf(a, b) + log1pf(expf(-fabsf(a - b)));
}

}  // namespace kernels
