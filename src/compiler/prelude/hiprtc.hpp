// Read before every source that hiprtc compiles, which may use HIP without including anything.
#pragma once
#pragma clang system_header

// With this defined HIP's headers include neither the C++ library nor each other.
#ifdef __HIPCC_RTC__
#define CHAR_BIT __CHAR_BIT__
#define INT_MAX __INT_MAX__

// clang-format off
#include <hip/hip_runtime.h>
#include <hip/hip_vector_types.h>
#include <hip/amd_detail/device_library_decls.h>
#include <hip/amd_detail/math_fwd.h>
#if HIP_VERSION_MAJOR >= 6
#include <hip/amd_detail/hip_assert.h>
#include <hip/amd_detail/amd_warp_functions.h>
#endif
#include <hip/amd_detail/amd_device_functions.h>
#if HIP_VERSION_MAJOR < 6
#include <hip/amd_detail/amd_warp_functions.h>
#endif
#if __has_include(<hip/amd_detail/amd_warp_sync_functions.h>)
#include <hip/amd_detail/amd_warp_sync_functions.h>
#endif
#include <hip/amd_detail/amd_hip_atomic.h>
#include <hip/amd_detail/amd_hip_unsafe_atomics.h>
#include <hip/amd_detail/amd_math_functions.h>
// clang-format on

#define assert(condition) \
  ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#else
#include <hip/hip_runtime.h>
#endif

#include <hip/hip_fp16.h>
