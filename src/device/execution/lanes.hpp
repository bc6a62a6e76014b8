// Sets of lanes, as bit masks.
#pragma once

#include <bit>
#include <cstdint>

namespace warpfuzz::device {

constexpr uint64_t first_lanes(uint32_t count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

// Iterates over the lanes of a mask: for (uint32_t lane : Lanes(mask)).
class Lanes {
 public:
  explicit Lanes(uint64_t mask) : mask_(mask) {}

  Lanes begin() const { return *this; }
  Lanes end() const { return Lanes(0); }
  uint32_t operator*() const { return std::countr_zero(mask_); }
  void operator++() { mask_ &= mask_ - 1; }
  bool operator==(const Lanes&) const = default;

 private:
  uint64_t mask_;
};

}  // namespace warpfuzz::device
