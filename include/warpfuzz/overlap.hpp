// The exact test for whether two indices of a layout name the same element.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <ostream>
#include <stdexcept>
#include <utility>
#include <vector>

#include "warpfuzz/layout.hpp"

namespace warpfuzz {

// Two different indices with the same position.
struct Overlap {
  Index first;
  Index second;
};

inline std::ostream& operator<<(std::ostream& out, const Overlap& overlap) {
  detail::print_tuple(out, overlap.first);
  detail::print_tuple(out << " and ", overlap.second);
  return out << " are the same element";
}

namespace detail {

inline Wide floor_mod(Wide a, Wide m) { return (a % m + m) % m; }
inline Wide floor_div(Wide a, Wide m) { return (a - floor_mod(a, m)) / m; }

// Returns gcd(a, m), and x such that a * x leaves that remainder modulo m.
inline std::pair<Wide, Wide> extended_gcd(Wide a, Wide m) {
  Wide x = 1;
  Wide next_x = 0;
  while (m != 0) {
    const Wide quotient = a / m;
    a = std::exchange(m, a - quotient * m);
    x = std::exchange(next_x, x - quotient * next_x);
  }
  return {a, x};
}

// Looks for steps along the axes, not all zero, that add up to no movement. It fixes the axis with
// the largest stride first, and tries only steps that the smaller axes can make up for, both in
// distance and in divisibility.
class OverlapSearch {
 public:
  explicit OverlapSearch(const Layout& layout) {
    Wide reach = 0;
    Wide divisor = 0;
    for (const size_t axis : stepping_axes(layout)) {
      const Wide stride = magnitude(layout.strides[axis]);
      const auto [common, inverse] = extended_gcd(stride, divisor);
      const Wide limit = layout.lengths[axis] - 1;
      levels_.push_back(
          {axis, stride, limit, reach, common, inverse, divisor == 0 ? 1 : divisor / common, 0});
      reach += std::min(stride * limit, kMaxReach);
      reach = std::min(reach, kMaxReach);
      divisor = common;
    }
    exact_ = reach < kMaxReach;
  }

  std::optional<Overlap> run(const Layout& layout) {
    // Negating a solution gives another, so its outermost step can be taken as positive.
    for (size_t outermost = 0; outermost < levels_.size(); ++outermost) {
      if (!solve(outermost, 0, 1)) continue;
      Overlap overlap{Index(layout.rank(), 0), Index(layout.rank(), 0)};
      for (size_t i = 0; i <= outermost; ++i) {
        const Level& level = levels_[i];
        const bool forwards = (level.step > 0) == (layout.strides[level.axis] >= 0);
        (forwards ? overlap.second : overlap.first)[level.axis] =
            static_cast<int64_t>(magnitude(level.step));
      }
      return overlap;
    }
    if (!exact_) throw std::domain_error("find_overlap: the layout spans over 2^125 elements");
    return std::nullopt;
  }

 private:
  // Leaves room to add a reach, a target and one axis's movement in 128 bits.
  static constexpr Wide kMaxReach = Wide{1} << 125;

  struct Level {
    size_t axis;
    Wide stride;
    Wide limit;        // Steps run from -limit to limit.
    Wide inner_reach;  // How far the smaller axes can move together.
    Wide divisor;      // Of this stride and all smaller ones.
    Wide inverse;
    Wide period;  // Steps that leave a multiple of the smaller axes' divisor are this far apart.
    Wide step;
  };

  // Makes the levels up to `depth` move by `target`, with a step of at least `least` at `depth`.
  bool solve(size_t depth, Wide target, Wide least) {
    Level& level = levels_[depth];
    if (level.stride == 0) {
      level.step = 1;
      return true;
    }
    const Wide low = std::max(least, -floor_div(level.inner_reach - target, level.stride));
    const Wide high = std::min(level.limit, floor_div(target + level.inner_reach, level.stride));
    if (low > high) return false;

    const auto attempt = [&](Wide step) {
      level.step = step;
      return depth == 0 ||
             solve(depth - 1, target - step * level.stride, -levels_[depth - 1].limit);
    };
    // Steps that leave the least to make up come first: in a dense layout they succeed at once.
    const Wide centre = std::clamp(target / level.stride, low, high);
    const Wide residue = floor_mod(target / level.divisor, level.period) * level.inverse;
    Wide up = centre + floor_mod(residue - centre, level.period);
    for (Wide down = up - level.period; up <= high || down >= low;
         up += level.period, down -= level.period) {
      if ((up <= high && attempt(up)) || (down >= low && attempt(down))) return true;
    }
    return false;
  }

  std::vector<Level> levels_;
  bool exact_ = true;
};

}  // namespace detail

// Returns two indices that collide, or nothing if every element has a place of its own. Nested
// layouts and those of rank 2 take constant time whatever their size. The problem is NP-hard, so
// many long axes that interleave without colliding can take long. Throws std::domain_error if a
// layout spans over 2^125 elements and no collision was found.
//
//   const auto overlap = wf::find_overlap({{2, 3}, {2, 1}});  // (0, 2) and (1, 0)
inline std::optional<Overlap> find_overlap(const Layout& layout) {
  if (is_nested(layout)) return std::nullopt;
  return detail::OverlapSearch(layout).run(layout);
}

// Names the first reason why nothing can be written through the layout, or is null if there is
// none. A validator tends to have one rule, and so one fault, for each, which makes them good tags.
//
//   if (const char* flaw = wf::flaw_of(out, sizeof(float))) {
//     c.tag(flaw);
//     WARPFUZZ_CHECK(outcome.rejected());
//   }
inline const char* flaw_of(const Layout& layout, size_t element_bytes) {
  if (!is_addressable(layout, element_bytes)) {
    const std::optional<Bounds> bounds = bounds_of(layout);
    return bounds && bounds->begin < 0 ? "before the buffer" : "too large to address";
  }
  if (!find_overlap(layout)) return nullptr;
  const std::vector<size_t> axes = detail::stepping_axes(layout);
  const int64_t least = layout.strides[axes.front()];
  if (least == 0) return "zero stride";
  if (std::any_of(axes.begin(), axes.end(), [&](size_t axis) { return layout.strides[axis] < 0; }))
    return "overlap with a negative stride";
  return least == 1 ? "overlap with a unit stride" : "overlap without a unit stride";
}

}  // namespace warpfuzz
