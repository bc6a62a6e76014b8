// rocPRIM's device-wide sort against the standard library.

// rocPRIM uses these two without including them.
#include <cstring>
#include <iostream>

#include <rocprim/device/device_radix_sort.hpp>

#include "primitives/primitives.hpp"

WARPFUZZ_PROPERTY(rocprim_sort_matches_std, c) {
  primitives::check_sort(c, [](void* storage, size_t& bytes, const uint32_t* keys,
                               uint32_t* sorted_keys, const uint32_t* values,
                               uint32_t* sorted_values, int length, int first_bit, int end_bit) {
    return rocprim::radix_sort_pairs(storage, bytes, keys, sorted_keys, values, sorted_values,
                                     length, first_bit, end_bit);
  });
}
