// CUB's device-wide select against the standard library.
#include <cub/device/device_select.cuh>

#include "primitives/primitives.hpp"

WARPFUZZ_PROPERTY(cub_select_matches_std, c) {
  primitives::check_select(c, [](void* storage, size_t& bytes, const uint32_t* in, uint32_t* out,
                                 uint32_t* count, int length, primitives::IsMultiple predicate) {
    return cub::DeviceSelect::If(storage, bytes, in, out, count, length, predicate);
  });
}
