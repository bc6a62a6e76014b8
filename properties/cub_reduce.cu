// CUB's device-wide reduce against the standard library.
#include <cub/device/device_reduce.cuh>

#include "primitives/primitives.hpp"

WARPFUZZ_PROPERTY(cub_reduce_matches_std, c) {
  primitives::check_reduce(c, [](void* storage, size_t& bytes, const uint32_t* in, uint32_t* out,
                                 int length, uint32_t initial) {
    return cub::DeviceReduce::Reduce(storage, bytes, in, out, length, primitives::Plus(), initial);
  });
}
