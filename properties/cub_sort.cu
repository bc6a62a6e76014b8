// CUB's device-wide sort against the standard library.
#include <cub/device/device_radix_sort.cuh>

#include "primitives/primitives.hpp"

WARPFUZZ_PROPERTY(cub_sort_matches_std, c) {
  const primitives::BitRange bits = primitives::draw_bit_range(c);
  const auto sort = [bits](void* storage, size_t& bytes, const uint32_t* keys,
                           uint32_t* sorted_keys, const uint32_t* values, uint32_t* sorted_values,
                           int length) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, sorted_keys, values, sorted_values,
                                           length, bits.first, bits.end);
  };
  primitives::check_sort(c, bits, sort);
}
