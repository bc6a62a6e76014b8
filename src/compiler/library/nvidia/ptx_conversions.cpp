// PTX: cvt between any two types. A signed result is extended, to fill a wider register.
#include "compiler/library/nvidia/ptx.hpp"

namespace warpfuzz::library {

template <class T>
concept Integer = std::is_integral_v<T>;
template <class T>
concept Real = !Integer<T>;

template <Integer To, Integer From>
static uint64_t convert(uint64_t bits, uint32_t flags) {
  using Limits = std::numeric_limits<To>;
  const auto x = static_cast<From>(bits);
  if ((flags & kSaturate) == 0) return static_cast<To>(x);
  const To above = choose<To>(static_cast<uint64_t>(x) > Limits::max(), Limits::max(), x);
  return choose<To>(x < 0, greater<int64_t>(x, Limits::min()), above);
}

// Only a float is ever flushed by a conversion.
template <class F>
static uint32_t flags_for(uint32_t flags) {
  return std::is_same_v<F, F32> ? flags : flags & ~kFlush;
}

template <Integer To, Real From>
static uint64_t convert(uint64_t bits, uint32_t flags) {
  return to_integer<To>(source<From>(bits, flags_for<From>(flags)), rounding_of(flags));
}

template <Real To, Integer From>
static uint64_t convert(uint64_t bits, uint32_t flags) {
  return finish<To>(from_integer<To>(static_cast<From>(bits), flags), flags_for<To>(flags));
}

// A double's NaN becomes quiet, and keeps its sign and the top of its payload.
template <class F>
static F::Bits narrow_nan(uint64_t bits) {
  constexpr int kFractionBits = __builtin_ctz(F::kExponent);
  const uint64_t payload = (bits << 12 | F64::kSign) >> (64 - kFractionBits);
  return choose<uint64_t>((bits & F64::kSign) != 0, F::kSign, 0) | F::kExponent | payload;
}

template <Real To, Real From>
static uint64_t convert(uint64_t bits, uint32_t flags) {
  typename From::Value x = source<From>(bits, flags_for<From>(flags));
  if ((flags & kToInteger) != 0) x = round_to_integer(x, rounding_of(flags));
  constexpr bool kRoundsOnce = !std::is_same_v<From, F64> || sizeof(typename To::Bits) >= 4;
  const bool plain = kRoundsOnce && (flags & (kRoundingMask | kFinite)) == 0;
  typename To::Bits result = plain ? To::encode(x) : narrow<To>(x, flags);
  if constexpr (std::is_same_v<From, F64> && !std::is_same_v<To, F64>) {
    result = choose(__builtin_isnan(x), narrow_nan<To>(bits), result);
  }
  return finish<To>(result, flags_for<To>(flags));
}

#define CONVERT(to, To, from, From)                               \
  PTX("cvt." to "." from, uint64_t, uint64_t a, uint32_t flags) { \
    return convert<To, From>(a, flags);                           \
  }
// clang-format off
#define CONVERT_TO(to, To)                                                                              \
  CONVERT(to, To, "u8", uint8_t)   CONVERT(to, To, "u16", uint16_t) CONVERT(to, To, "u32", uint32_t)    \
  CONVERT(to, To, "u64", uint64_t) CONVERT(to, To, "s8", int8_t)    CONVERT(to, To, "s16", int16_t)     \
  CONVERT(to, To, "s32", int32_t)  CONVERT(to, To, "s64", int64_t)  CONVERT(to, To, "f16", F16)         \
  CONVERT(to, To, "bf16", BF16)    CONVERT(to, To, "f32", F32)      CONVERT(to, To, "f64", F64)
// clang-format on
CONVERT_TO("u8", uint8_t)
CONVERT_TO("u16", uint16_t)
CONVERT_TO("u32", uint32_t)
CONVERT_TO("u64", uint64_t)
CONVERT_TO("s8", int8_t)
CONVERT_TO("s16", int16_t)
CONVERT_TO("s32", int32_t)
CONVERT_TO("s64", int64_t)
CONVERT_TO("f16", F16)
CONVERT_TO("bf16", BF16)
CONVERT_TO("f32", F32)
CONVERT_TO("f64", F64)

// The types that exist only in conversions.
static uint32_t to_storage(float x, Format format, uint32_t flags) {
  const float rectified = choose(both((flags & kRelu) != 0, x <= 0), 0.0F, x);
  return __wf_narrow(rectified, format, rounding_of(flags), (flags & kFinite) != 0);
}
#define STORE(to, format, from, From)                               \
  PTX("cvt." to "." from, uint32_t, From::Bits a, uint32_t flags) { \
    return to_storage(From::decode(a), format, flags);              \
  }
#define EIGHT_BITS(type, format)                                   \
  STORE(type, format, "f32", F32)                                  \
  STORE(type, format, "f16", F16)                                  \
  PTX("cvt.f16." type, uint16_t, uint8_t a, uint32_t flags) {      \
    return finish<F16>(F16::encode(__wf_widen(a, format)), flags); \
  }
EIGHT_BITS("e4m3", Format::kE4M3)
EIGHT_BITS("e5m2", Format::kE5M2)
// With .rna, the hardware only cuts a NaN short.
PTX("cvt.tf32.f32", uint32_t, uint32_t a, uint32_t flags) {
  const bool cut =
      both(rounding_of(flags) == Rounding::kNearestAway, __builtin_isnan(F32::decode(a)));
  return choose(cut, a & 0xffffe000, to_storage(F32::decode(a), Format::kTensorFloat, flags));
}

}  // namespace warpfuzz::library
