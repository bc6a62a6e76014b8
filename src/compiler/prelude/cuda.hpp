// Read before every CUDA source. It gives clang 22 what nvcc gives a file that includes nothing.
#pragma once
#pragma clang system_header

#include <__clang_cuda_runtime_wrapper.h>

// nvcc lets host code call min and max, with mixed types too. Clang has only the device's.
#define WARPFUZZ_HOST_MIN_MAX(Result, A, B)                                                      \
  __host__ inline Result min(A a, B b) { return (Result)b < (Result)a ? (Result)b : (Result)a; } \
  __host__ inline Result max(A a, B b) { return (Result)a < (Result)b ? (Result)b : (Result)a; }
#define WARPFUZZ_HOST_MIN_MAX_INTEGERS(T)                   \
  WARPFUZZ_HOST_MIN_MAX(T, T, T)                            \
  WARPFUZZ_HOST_MIN_MAX(unsigned T, unsigned T, unsigned T) \
  WARPFUZZ_HOST_MIN_MAX(unsigned T, T, unsigned T)          \
  WARPFUZZ_HOST_MIN_MAX(unsigned T, unsigned T, T)
#define WARPFUZZ_HOST_MIN_MAX_REALS(Result, A, B)                       \
  __host__ inline Result min(A a, B b) { return __builtin_fmin(a, b); } \
  __host__ inline Result max(A a, B b) { return __builtin_fmax(a, b); }

WARPFUZZ_HOST_MIN_MAX_INTEGERS(int)
WARPFUZZ_HOST_MIN_MAX_INTEGERS(long)
WARPFUZZ_HOST_MIN_MAX_INTEGERS(long long)
WARPFUZZ_HOST_MIN_MAX_REALS(float, float, float)
WARPFUZZ_HOST_MIN_MAX_REALS(double, double, double)
WARPFUZZ_HOST_MIN_MAX_REALS(double, float, double)
WARPFUZZ_HOST_MIN_MAX_REALS(double, double, float)

#undef WARPFUZZ_HOST_MIN_MAX
#undef WARPFUZZ_HOST_MIN_MAX_INTEGERS
#undef WARPFUZZ_HOST_MIN_MAX_REALS
