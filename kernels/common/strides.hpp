// Tests on the axes of a strided array.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <limits>

#include "common/checked_size.hpp"
#include "common/status.hpp"

namespace kernels {

struct Axis {
  int64_t length = 1;
  int64_t stride = 0;  // In elements.
};

// Checks that no element lies before the start of the buffer and that the end of the last one, in
// bytes, can be computed.
template <size_t N>
Status check_bounds(const std::array<Axis, N>& axes, int64_t offset, int64_t element_bytes) {
  CheckedSize first = offset;
  CheckedSize last = offset;
  for (const Axis& axis : axes) {
    CheckedSize& moved = axis.stride < 0 ? first : last;
    moved = moved + CheckedSize(axis.length - 1) * axis.stride;
  }
  if (!first.fits() || first.value() < 0) return Status::kInvalidArgument;
  return ((last + 1) * element_bytes).fits() ? Status::kSuccess : Status::kTooLarge;
}

// Whether each axis steps over the whole of the one inside it, which rules out overlap. The axes
// must have passed check_bounds.
template <size_t N>
bool is_nested(std::array<Axis, N> axes) {
  // An axis of length 1 never steps, so it sorts last and takes no part.
  size_t stepping = 0;
  for (Axis& axis : axes) {
    stepping += axis.length > 1 ? 1 : 0;
    axis.stride = axis.length > 1 ? std::abs(axis.stride) : std::numeric_limits<int64_t>::max();
  }
  std::sort(axes.begin(), axes.end(), [](Axis a, Axis b) { return a.stride < b.stride; });
  if (axes[0].stride == 0) return false;
  for (size_t i = 0; i + 1 < stepping; ++i) {
    const int64_t covered = axes[i].stride * axes[i].length;
    if (covered > axes[i + 1].stride) return false;
  }
  return true;
}

}  // namespace kernels
