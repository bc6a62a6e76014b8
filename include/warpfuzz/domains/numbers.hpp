// Domains of integers, sizes and floating-point numbers. Every range is closed, has the type of its
// bounds, and shrinks towards the value nearest zero.
#pragma once

#include <limits>
#include <type_traits>

#include "warpfuzz/draws.hpp"

namespace warpfuzz {
namespace detail {

// The built-in type that holds a draw of T. Half types are drawn as float and then rounded.
template <class T>
using Carrier = std::conditional_t<
    std::is_integral_v<T>, T,
    std::conditional_t<std::is_floating_point_v<T> && (sizeof(T) > 4), double, float>>;

template <class T>
constexpr Type type_of() {
  if (std::is_same_v<T, bool>) return Type::kBool;
  if (std::is_integral_v<T>) return std::is_signed_v<T> ? Type::kSigned : Type::kUnsigned;
  return sizeof(Carrier<T>) == 4 ? Type::kFloat : Type::kDouble;
}

template <class T>
uint64_t to_bits(T value) {
  if constexpr (std::is_integral_v<T>) {
    static_assert(sizeof(T) <= 8, "draw a 128-bit integer as two 64-bit halves");
    return static_cast<uint64_t>(+value);
  } else {
    const auto carried = static_cast<Carrier<T>>(value);
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &carried, sizeof carried);
    return bits;
  }
}

template <class T>
WARPFUZZ_DETAIL_INLINE inline T from_bits(uint64_t bits) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(bits);
  } else {
    Carrier<T> carried;
    __builtin_memcpy(&carried, &bits, sizeof carried);
    return static_cast<T>(carried);
  }
}

}  // namespace detail

// A range of numbers. With range() and from_bits() it can also fill buffers.
template <class T>
class Numbers {
 public:
  using value_type = T;

  Numbers(T low, T high, uint8_t flags = 0)
      : range_{detail::type_of<T>(), flags, detail::to_bits(low), detail::to_bits(high)} {}

  // Floating-point domains hold NaN and the infinities only on request.
  Numbers with_nan() const { return with(detail::kNan); }
  Numbers with_infinities() const { return with(detail::kInfinities); }

  T draw(Draws& draws, Text name) const {
    return from_bits(detail::draw_number(draws.chooser(), name, range_));
  }
  detail::Range range() const { return range_; }
  WARPFUZZ_DETAIL_INLINE T from_bits(uint64_t bits) const { return detail::from_bits<T>(bits); }

 private:
  Numbers with(uint8_t flag) const {
    static_assert(!std::is_integral_v<T>, "integers have no NaN and no infinities");
    Numbers wider = *this;
    wider.range_.flags |= flag;
    return wider;
  }

  detail::Range range_;
};

// Any integer from `low` to `high`.
//   const int64_t stride = c.draw("stride", wf::integers<int64_t>(-8, 8));
template <class T = void, class Low, class High>
auto integers(Low low, High high) {
  using Value = std::conditional_t<std::is_void_v<T>, std::common_type_t<Low, High>, T>;
  static_assert(std::is_integral_v<Value>, "use wf::reals for floating-point numbers");
  return Numbers<Value>(static_cast<Value>(low), static_cast<Value>(high));
}

// Every value of an integer type.
template <class T>
Numbers<T> integers() {
  return {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
}

inline Numbers<bool> booleans() { return {false, true}; }

// A size. It favours the bounds and the neighbours of warp, block and tile sizes, of 65,535 and of
// powers of two. The extents of a case are chosen together, so that their product is usually small
// and sometimes just either side of 2^31 or 2^32. Give the whole documented range.
//   const int rows = c.draw("rows", wf::extent(1, 1 << 20));
template <class T = void, class Low, class High>
auto extent(Low low, High high) {
  using Value = std::conditional_t<std::is_void_v<T>, std::common_type_t<Low, High>, T>;
  static_assert(std::is_integral_v<Value>, "an extent is an integer");
  return Numbers<Value>(static_cast<Value>(low), static_cast<Value>(high), detail::kExtent);
}

// Any finite number from `low` to `high`.
//   auto logits = c.input<__half>("logits", n, wf::reals(-8.f, 8.f).with_infinities());
template <class T = void, class Low, class High>
auto reals(Low low, High high) {
  using Common = std::common_type_t<Low, High>;
  using Value =
      std::conditional_t<std::is_void_v<T>,
                         std::conditional_t<std::is_integral_v<Common>, double, Common>, T>;
  static_assert(!std::is_integral_v<Value>, "use wf::integers for integers");
  return Numbers<Value>(static_cast<Value>(low), static_cast<Value>(high));
}

// Every finite float or double.
template <class T>
Numbers<T> reals() {
  static_assert(std::is_floating_point_v<T>, "give the bounds of a half type");
  using Limits = std::numeric_limits<detail::Carrier<T>>;
  return {Limits::lowest(), Limits::max()};
}

}  // namespace warpfuzz
