// rocPRIM's device-wide reduce against the standard library.

// rocPRIM uses these two without including them.
#include <cstring>
#include <iostream>

#include <rocprim/device/device_reduce.hpp>

#include "primitives/primitives.hpp"

WARPFUZZ_PROPERTY(rocprim_reduce_matches_std, c) {
  primitives::check_reduce(c, [](void* storage, size_t& bytes, const uint32_t* in, uint32_t* out,
                                 int length, uint32_t initial) {
    return rocprim::reduce(storage, bytes, in, out, initial, length, primitives::Plus());
  });
}
