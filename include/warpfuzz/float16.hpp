// The two 16-bit floating-point formats as plain host types, for references and for properties that
// include no GPU header. They have the bits of the vendors' __half and bfloat16 types.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace warpfuzz {

template <int ExponentBits>
class Float16 {
 public:
  static constexpr int kFractionBits = 15 - ExponentBits;
  // The exponent of the smallest normal number.
  static constexpr int kMinExponent = 2 - (1 << (ExponentBits - 1));

  Float16() = default;

  // Rounds once, to nearest with ties to even, so Half(double(a) * b) is the exact answer to a * b.
  explicit Float16(double value) : bits_(std::signbit(value) ? kSign : 0) {
    if (std::isnan(value)) {
      bits_ |= kInfinity | kUnit / 2;
    } else if (std::isinf(value)) {
      bits_ |= kInfinity;
    } else if (value != 0) {
      const int exponent = std::max(std::ilogb(value), kMinExponent);
      const double units = std::nearbyint(std::ldexp(std::abs(value), kFractionBits - exponent));
      bits_ |= std::min((exponent - kMinExponent) * kUnit + static_cast<int>(units), kInfinity);
    }
  }

  static constexpr Float16 from_bits(uint16_t bits) {
    Float16 value{};
    value.bits_ = bits;
    return value;
  }
  constexpr uint16_t bits() const { return bits_; }

  // Exact.
  operator float() const {
    const int magnitude = bits_ & ~kSign;
    float value = std::numeric_limits<float>::quiet_NaN();
    if (magnitude == kInfinity) value = std::numeric_limits<float>::infinity();
    if (magnitude < kInfinity) {
      const int binade = std::max(magnitude / kUnit - 1, 0);
      value = std::ldexp(static_cast<float>(magnitude - binade * kUnit),
                         binade + kMinExponent - kFractionBits);
    }
    return (bits_ & kSign) != 0 ? -value : value;
  }

 private:
  static constexpr int kSign = 0x8000;
  static constexpr int kUnit = 1 << kFractionBits;
  static constexpr int kInfinity = kSign - kUnit;

  uint16_t bits_;
};

//   auto in = c.input<wf::Half>("in", n, wf::reals(-8.f, 8.f).with_nan());
using Half = Float16<5>;
using BFloat16 = Float16<8>;

}  // namespace warpfuzz
