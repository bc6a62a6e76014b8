// rocPRIM's device-wide select against the standard library.

// rocPRIM uses these two without including them.
#include <cstring>
#include <iostream>

#include <rocprim/device/device_select.hpp>

#include "primitives/primitives.hpp"

WARPFUZZ_PROPERTY(rocprim_select_matches_std, c) {
  primitives::check_select(c, [](void* storage, size_t& bytes, const uint32_t* in, uint32_t* out,
                                 uint32_t* count, int length, primitives::IsMultiple predicate) {
    return rocprim::select(storage, bytes, in, out, count, length, predicate);
  });
}
