// How the library defines a PTX instruction, and the number types of PTX.
#pragma once

#include <limits>
#include <type_traits>

#include "compiler/library/support.hpp"
#include "compiler/ptx/flags.hpp"

// Defines an instruction, named "opcode.modifiers.types" with the modifiers in alphabetical order.
// Its parameters are the sources and then the Flags, all of them integers.
#define PTX(name, result, ...) WARPFUZZ_BUILTIN("ptx(" name ")", result __VA_OPT__(, ) __VA_ARGS__)

namespace warpfuzz::library {

using enum compiler::ptx::Flags;

inline Rounding rounding_of(uint32_t flags) { return static_cast<Rounding>(flags & kRoundingMask); }

template <class T>
constexpr uint32_t kBits = 8 * sizeof(T);

// A real type has Bits that encode it, and a Value in which its arithmetic is done. `encode` rounds
// to nearest. Below double, every NaN that an instruction produces has all bits but the sign set.
struct F64 {
  using Bits = uint64_t;
  using Value = double;
  static constexpr Bits kSign = Bits{1} << 63;
  static constexpr Bits kExponent = Bits{0x7ff} << 52;
  static Value decode(Bits bits) { return as<double>(bits); }
  static Bits encode(Value value) { return as<Bits>(value); }
};

struct F32 {
  using Bits = uint32_t;
  using Value = float;
  static constexpr Format kFormat = Format::kFloat;
  static constexpr Bits kSign = 0x80000000;
  static constexpr Bits kExponent = 0x7f800000;
  static Value decode(Bits bits) { return as<float>(bits); }
  static Bits encode(Value value) {
    return choose(__builtin_isnan(value), ~kSign, as<Bits>(value));
  }
};

struct F16 {
  using Bits = uint16_t;
  using Value = float;
  static constexpr Format kFormat = Format::kHalf;
  static constexpr Bits kSign = 0x8000;
  static constexpr Bits kExponent = 0x7c00;
  static Value decode(Bits bits) { return as<Half>(bits); }
  static Bits encode(Value value) {
    return choose<Bits>(__builtin_isnan(value), 0x7fff, as<Bits>(Half(value)));
  }
};

struct BF16 {
  using Bits = uint16_t;
  using Value = float;
  static constexpr Format kFormat = Format::kBrainFloat;
  static constexpr Bits kSign = 0x8000;
  static constexpr Bits kExponent = 0x7f80;
  static Value decode(Bits bits) { return as<float>(uint32_t{bits} << 16); }
  static Bits encode(Value value) {
    const auto bits = as<uint32_t>(value);
    return choose<Bits>(__builtin_isnan(value), 0x7fff, (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  }
};

template <class F>
F::Bits flushed(typename F::Bits bits, uint32_t flags) {
  if ((flags & kFlush) == 0) return bits;
  return choose<typename F::Bits>((bits & F::kExponent) == 0, bits & F::kSign, bits);
}

template <class F>
F::Value source(typename F::Bits bits, uint32_t flags) {
  return F::decode(flushed<F>(bits, flags));
}

// Applies .ftz, .sat and .relu to a rounded result.
template <class F>
F::Bits finish(typename F::Bits bits, uint32_t flags) {
  using Bits = F::Bits;
  bits = flushed<F>(bits, flags);
  if ((flags & kSaturate) != 0) {
    return choose<Bits>(F::decode(bits) > 0, lesser(bits, F::encode(1)), 0);
  }
  if ((flags & kRelu) != 0) return choose<Bits>((bits & F::kSign) != 0, 0, bits);
  return bits;
}

// `value` must be exact, or rounded as before_narrowing says.
template <class F>
F::Bits narrow(double value, uint32_t flags) {
  if constexpr (std::is_same_v<F, F64>) {
    return F::encode(value);
  } else {
    return __wf_narrow(value, F::kFormat, rounding_of(flags), (flags & kFinite) != 0);
  }
}

template <class T>
bool compare(T a, T b, uint32_t flags) {
  const uint32_t outcome = choose<uint32_t>(
      a < b, kLess,
      choose<uint32_t>(a == b, kEqual, choose<uint32_t>(a > b, kGreater, kUnordered)));
  return (outcome & flags) != 0;
}

template <class T>
T round_to_integer(T x, Rounding rounding) {
  switch (rounding) {
    case Rounding::kZero: return __builtin_elementwise_trunc(x);
    case Rounding::kDown: return __builtin_elementwise_floor(x);
    case Rounding::kUp: return __builtin_elementwise_ceil(x);
    default: return __builtin_elementwise_roundeven(x);
  }
}

// Out of range gives the nearest integer. What a NaN gives depends on the widths.
template <class Integer, class Real>
Integer to_integer(Real x, Rounding rounding) {
  using Limits = std::numeric_limits<Integer>;
  constexpr bool kWide = sizeof(Integer) == 8 || sizeof(Real) == 8;
  constexpr auto kForNan = static_cast<Integer>(kWide ? uint64_t{1} << (kBits<Integer> - 1) : 0);
  constexpr Real kBeyond = Real(uint64_t{1} << (Limits::digits - 1)) * 2;
  const Real whole = rounding == Rounding::kZero ? x : round_to_integer(x, rounding);
  const Real low = greater(whole, Real(Limits::min()));
  const auto inside = static_cast<Integer>(choose<Real>(low < kBeyond, low, 0));
  return choose(__builtin_isnan(x), kForNan, choose(low < kBeyond, inside, Limits::max()));
}

template <class F, class Integer>
F::Bits from_integer(Integer x, uint32_t flags) {
  constexpr bool kNative = std::is_same_v<F, F32> || std::is_same_v<F, F64> || sizeof(Integer) <= 2;
  const Rounding rounding = rounding_of(flags);
  if (kNative && rounding == Rounding::kNearest) return F::encode(static_cast<F::Value>(x));
  return narrow<F>(__wf_from_integer(x, std::is_signed_v<Integer>,
                                     std::is_same_v<F, F64> ? rounding : Rounding::kOdd),
                   flags);
}

// prmt with no mode: each selector picks one of eight bytes, or with its top bit that byte's sign.
inline uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selectors) {
  const auto at = [&](uint32_t i) {
    const uint32_t selector = selectors >> 4 * i;
    const auto byte = static_cast<int8_t>(join(low, high) >> (selector & 7) * 8);
    return uint32_t{choose<uint8_t>((selector & 8) != 0, byte >> 7, byte)} << 8 * i;
  };
  return at(0) | at(1) | at(2) | at(3);
}

template <class T>
using Wide = std::conditional_t<sizeof(T) == 8,
                                std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>,
                                std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

template <class T>
T multiply_high(T a, T b) {
  return static_cast<T>(Wide<T>{a} * b >> kBits<T>);
}
// The 48-bit product of the low 24 bits of each.
template <class T>
Wide<T> multiply_24(T a, T b) {
  return Wide<T>{static_cast<T>(a << 8) >> 8} * (static_cast<T>(b << 8) >> 8);
}
template <class T>
T distance(T a, T b) {
  return greater(a, b) - lesser(a, b);
}

}  // namespace warpfuzz::library
