// rocPRIM's device-wide sort against the standard library.

// rocPRIM uses these two without including them.
#include <cstring>
#include <iostream>

#include <rocprim/device/device_radix_sort.hpp>

#include "primitives/primitives.hpp"

WARPFUZZ_PROPERTY(rocprim_sort_matches_std, c) {
  const primitives::BitRange bits = primitives::draw_bit_range(c);
  // rocPRIM missorts these; rocprim.supp has the reason.
  if (bits.first > 0 && bits.end == 32) {
    c.tag("bit range up to the top");
#ifndef ROCPRIM_TRY_KNOWN_FAULTS
    c.discard();
#endif
  }
  const auto sort = [bits](void* storage, size_t& bytes, const uint32_t* keys,
                           uint32_t* sorted_keys, const uint32_t* values, uint32_t* sorted_values,
                           int length) {
    return rocprim::radix_sort_pairs(storage, bytes, keys, sorted_keys, values, sorted_values,
                                     length, bits.first, bits.end);
  };
  primitives::check_sort(c, bits, sort);
}
