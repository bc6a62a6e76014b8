// IEEE 754 binary16 on the host, in integer arithmetic.
#pragma once

#include <cstdint>
#include <cstring>

namespace kernels::half::binary16 {

inline constexpr uint32_t kSignMask = 0x8000;
inline constexpr uint32_t kMagnitudeMask = 0x7fff;
inline constexpr uint32_t kSmallestNormal = 0x0400;
inline constexpr uint32_t kInfinity = 0x7c00;
inline constexpr uint32_t kQuietNan = 0x7e00;

// A float has 13 more bits of fraction, and its exponent's bias is 112 larger.
inline constexpr uint32_t kExtraBits = 13;
inline constexpr uint32_t kExtraBias = 112;
inline constexpr uint32_t kFloatFractionBits = 23;
inline constexpr uint32_t kFloatInfinity = 0x7f800000;

inline bool is_nan(uint16_t bits) { return (bits & kMagnitudeMask) > kInfinity; }
inline bool is_infinite(uint16_t bits) { return (bits & kMagnitudeMask) == kInfinity; }

inline float widen(uint16_t bits) {
  const uint32_t magnitude = bits & kMagnitudeMask;
  float value = static_cast<float>(magnitude) * 0x1p-24F;
  if (magnitude >= kSmallestNormal) {
    uint32_t wide = (magnitude << kExtraBits) + (kExtraBias << kFloatFractionBits);
    if (magnitude >= kInfinity) wide |= kFloatInfinity;
    std::memcpy(&value, &wide, sizeof(value));
  }
  return (bits & kSignMask) != 0 ? -value : value;
}

inline uint32_t shift_right_to_even(uint32_t value, uint32_t shift) {
  const uint32_t below_half = (1U << (shift - 1)) - 1;
  return (value + below_half + ((value >> shift) & 1)) >> shift;
}

inline uint32_t narrow_magnitude(uint32_t magnitude) {
  if (magnitude > kFloatInfinity) return kQuietNan;
  const uint32_t exponent = magnitude >> kFloatFractionBits;
  if (exponent > kExtraBias) {
    // A carry out of the fraction raises the exponent, which is what rounding up should do.
    const uint32_t rounded =
        shift_right_to_even(magnitude - (kExtraBias << kFloatFractionBits), kExtraBits);
    return rounded < kInfinity ? rounded : kInfinity;
  }
  const uint32_t shift = kExtraBits + 1 + (kExtraBias - exponent);
  if (shift > kFloatFractionBits + 1) return 0;
  const uint32_t leading_one = 1U << kFloatFractionBits;
  return shift_right_to_even(leading_one | (magnitude & (leading_one - 1)), shift);
}

inline uint16_t narrow(float value) {
  uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
  return static_cast<uint16_t>(((bits >> 16) & kSignMask) | narrow_magnitude(bits & 0x7fffffff));
}

}  // namespace kernels::half::binary16
