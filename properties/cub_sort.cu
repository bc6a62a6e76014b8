// CUB's device-wide sort against the standard library.
#include <cub/device/device_radix_sort.cuh>

#include "primitives/primitives.hpp"

WARPFUZZ_PROPERTY(cub_sort_matches_std, c) {
  primitives::check_sort(c, [](void* storage, size_t& bytes, const uint32_t* keys,
                               uint32_t* sorted_keys, const uint32_t* values,
                               uint32_t* sorted_values, int length, int first_bit, int end_bit) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, sorted_keys, values, sorted_values,
                                           length, first_bit, end_bit);
  });
}
