// Half precision that gives the same answers on the host and in kernels, in HIP and in CUDA.
// Kernels use the vendor's instructions; the host, where vendors offer little, works on the bits.
#pragma once

#ifdef __HIP__
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#else
#include <cuda_fp16.h>
#endif

#include "half/binary16.hpp"

#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)
#define KERNELS_HALF_SELECT(on_device, on_host) on_device
#else
#define KERNELS_HALF_SELECT(on_device, on_host) on_host
#endif

namespace kernels::half {

// HIP's __half_raw is a union whose first member is a number, so the bits must be named.
__host__ __device__ constexpr __half_raw raw_from_bits(unsigned short bits) {
  return __half_raw{.x = bits};
}

// Constants are raw, because not every vendor's __half can be made in a constant expression.
__host__ __device__ constexpr __half_raw two() { return raw_from_bits(0x4000); }
__host__ __device__ constexpr __half_raw pi() { return raw_from_bits(0x4248); }
__host__ __device__ constexpr __half_raw infinity() { return raw_from_bits(0x7c00); }

__host__ __device__ inline __half from_bits(unsigned short bits) { return raw_from_bits(bits); }

__host__ __device__ inline unsigned short to_bits(__half value) {
  return static_cast<__half_raw>(value).x;
}

// Rounds to nearest, ties to even.
__host__ __device__ inline __half from_float(float value) {
  return KERNELS_HALF_SELECT(__float2half(value), from_bits(binary16::narrow(value)));
}

__host__ __device__ inline float to_float(__half value) {
  return KERNELS_HALF_SELECT(__half2float(value), binary16::widen(to_bits(value)));
}

__host__ __device__ inline bool is_nan(__half value) {
  return KERNELS_HALF_SELECT(__hisnan(value), binary16::is_nan(to_bits(value)));
}

__host__ __device__ inline bool is_infinite(__half value) {
  return KERNELS_HALF_SELECT(__hisinf(value) != 0, binary16::is_infinite(to_bits(value)));
}

enum class Class { kZero, kSubnormal, kNormal, kInfinite, kNan };

__host__ __device__ inline Class classify(__half value) {
  if (is_nan(value)) return Class::kNan;
  if (is_infinite(value)) return Class::kInfinite;
  const unsigned magnitude = to_bits(value) & binary16::kMagnitudeMask;
  if (magnitude == 0) return Class::kZero;
  return magnitude < binary16::kSmallestNormal ? Class::kSubnormal : Class::kNormal;
}

// A float has more than twice a half's precision, so rounding through it is still correct rounding.
__host__ __device__ inline __half add(__half a, __half b) {
  return KERNELS_HALF_SELECT(__hadd(a, b), from_float(to_float(a) + to_float(b)));
}

__host__ __device__ inline __half subtract(__half a, __half b) {
  return KERNELS_HALF_SELECT(__hsub(a, b), from_float(to_float(a) - to_float(b)));
}

__host__ __device__ inline __half multiply(__half a, __half b) {
  return KERNELS_HALF_SELECT(__hmul(a, b), from_float(to_float(a) * to_float(b)));
}

// Through float on the device too: the vendors' own division starts from an approximate reciprocal.
__host__ __device__ inline __half divide(__half a, __half b) {
  return from_float(to_float(a) / to_float(b));
}

__host__ __device__ inline bool less(__half a, __half b) {
  return KERNELS_HALF_SELECT(__hlt(a, b), to_float(a) < to_float(b));
}

}  // namespace kernels::half

#undef KERNELS_HALF_SELECT
