// rocPRIM's device-wide scan against the standard library.

// rocPRIM uses these two without including them.
#include <cstring>
#include <iostream>

#include <rocprim/device/device_scan.hpp>

#include "primitives/primitives.hpp"

WARPFUZZ_PROPERTY(rocprim_scan_matches_std, c) {
  primitives::check_scan(
      c, [](void* storage, size_t& bytes, const uint32_t* in, uint32_t* out, int length) {
        return rocprim::inclusive_scan(storage, bytes, in, out, length, primitives::Plus());
      });
}
