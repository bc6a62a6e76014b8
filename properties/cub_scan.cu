// CUB's device-wide scan against the standard library.
#include <cub/device/device_scan.cuh>

#include "primitives/primitives.hpp"

WARPFUZZ_PROPERTY(cub_scan_matches_std, c) {
  primitives::check_scan(
      c, [](void* storage, size_t& bytes, const uint32_t* in, uint32_t* out, int length) {
        return cub::DeviceScan::InclusiveSum(storage, bytes, in, out, length);
      });
}
