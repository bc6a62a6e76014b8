// PTX: integer arithmetic, with carries, dot products and the packed video instructions.
#include "compiler/library/nvidia/ptx.hpp"

namespace warpfuzz::library {

template <class T>
static T add(T a, T b, uint32_t flags) {
  return (flags & kSaturate) != 0 ? __builtin_elementwise_add_sat(a, b) : T(a + b);
}
template <class T>
static T subtract(T a, T b, uint32_t flags) {
  return (flags & kSaturate) != 0 ? __builtin_elementwise_sub_sat(a, b) : T(a - b);
}
template <class T>
static T rectified(T x, uint32_t flags) {
  return (flags & kRelu) != 0 ? greater<T>(x, 0) : x;
}

// The host traps where the GPU does not. PTX leaves a division by zero open; the H100 gives all
// ones.
template <class T>
static T divide(T a, T b, bool remainder) {
  const bool negates = both(std::is_signed_v<T>, b == T(-1));
  const T divisor = choose<T>(either(b == 0, negates), 1, b);
  return choose<T>(b == 0, -1, remainder ? a % divisor : choose<T>(negates, -a, a / divisor));
}

#define UNARY(name, T, expression) \
  PTX(name, T, T a, uint32_t) { return expression; }
#define BINARY(name, T, expression) \
  PTX(name, T, T a, T b, [[maybe_unused]] uint32_t flags) { return expression; }
#define TERNARY(name, T, expression) \
  PTX(name, T, T a, T b, T c, [[maybe_unused]] uint32_t flags) { return expression; }

#define INTEGER(type, T)                                         \
  BINARY("add." type, T, add(a, b, flags))                       \
  BINARY("sub." type, T, subtract(a, b, flags))                  \
  BINARY("mul.lo." type, T, (a * b))                             \
  BINARY("mul.hi." type, T, multiply_high(a, b))                 \
  BINARY("div." type, T, divide(a, b, false))                    \
  BINARY("rem." type, T, divide(a, b, true))                     \
  BINARY("min." type, T, rectified(lesser(a, b), flags))         \
  BINARY("max." type, T, rectified(greater(a, b), flags))        \
  TERNARY("mad.lo." type, T, (a * b + c))                        \
  TERNARY("mad.hi." type, T, add(multiply_high(a, b), c, flags)) \
  TERNARY("sad." type, T, c + distance(a, b))                    \
  PTX("setp." type, bool, T a, T b, uint32_t flags) { return compare(a, b, flags); }
#define SIGNED(type, T)     \
  INTEGER(type, T)          \
  UNARY("neg." type, T, -a) \
  UNARY("abs." type, T, choose<T>(a < 0, -a, a))
INTEGER("u16", uint16_t)
INTEGER("u32", uint32_t)
INTEGER("u64", uint64_t)
SIGNED("s16", int16_t)
SIGNED("s32", int32_t)
SIGNED("s64", int64_t)

#define WIDE(type, T)                                                            \
  PTX("mul.wide." type, uint64_t, T a, T b, uint32_t) { return Wide<T>{a} * b; } \
  PTX("mad.wide." type, uint64_t, T a, T b, uint64_t c, uint32_t) { return Wide<T>{a} * b + c; }
WIDE("u16", uint16_t)
WIDE("u32", uint32_t)
WIDE("s16", int16_t)
WIDE("s32", int32_t)

#define NARROW(type, T)                                \
  BINARY("mul24.lo." type, T, multiply_24(a, b))       \
  BINARY("mul24.hi." type, T, multiply_24(a, b) >> 16) \
  TERNARY("mad24.lo." type, T, multiply_24(a, b) + c)  \
  TERNARY("mad24.hi." type, T, add<T>(multiply_24(a, b) >> 16, c, flags))
NARROW("u32", uint32_t)
NARROW("s32", int32_t)

#define CARRIES(type, T)                                              \
  PTX("addc." type, T, T a, T b, T carry) { return a + b + carry; }   \
  PTX("subc." type, T, T a, T b, T borrow) { return a - b - borrow; } \
  PTX("addc." type ".carry", bool, T a, T b, T carry) {               \
    return (Wide<T>{a} + b + carry) >> kBits<T> != 0;                 \
  }                                                                   \
  PTX("subc." type ".carry", bool, T a, T b, T borrow) { return a < Wide<T>{b} + borrow; }
CARRIES("b32", uint32_t)
CARRIES("b64", uint64_t)

template <class A, class B>
static uint32_t dot_two(uint32_t a, uint32_t b, uint32_t sum) {
  return sum + element<A>(a, 0) * element<B>(b, 0) + element<A>(a, 1) * element<B>(b, 1);
}
#define DOTS(types, A8, A16, B8)                                                                  \
  TERNARY("dp4a." types, uint32_t, (dot_two<A8, B8>(a >> 16, b >> 16, dot_two<A8, B8>(a, b, c)))) \
  TERNARY("dp2a.lo." types, uint32_t, (dot_two<A16, B8>(a, b, c)))                                \
  TERNARY("dp2a.hi." types, uint32_t, (dot_two<A16, B8>(a, b >> 16, c)))
DOTS("u32.u32", uint8_t, uint16_t, uint8_t)
DOTS("u32.s32", uint8_t, uint16_t, int8_t)
DOTS("s32.u32", int8_t, int16_t, uint8_t)
DOTS("s32.s32", int8_t, int16_t, int8_t)

// Applies `operation` to each pair of elements, then packs the results or adds them to `c`.
template <class Unsigned, class Apply>
static uint32_t video(uint32_t a, uint32_t b, uint32_t c, uint32_t flags, Apply operation) {
  using Signed = std::make_signed_t<Unsigned>;
  const auto at = [&](uint32_t word, uint32_t i, uint32_t signed_flag) {
    return choose<int32_t>((flags & signed_flag) != 0, element<Signed>(word, i),
                           element<Unsigned>(word, i));
  };
  const int32_t low = (flags & kSignedResult) != 0 ? std::numeric_limits<Signed>::min() : 0;
  const int32_t high = low + std::numeric_limits<Unsigned>::max();
  uint32_t packed = 0;
#pragma unroll
  for (uint32_t i = 0; i < 4 / sizeof(Unsigned); ++i) {
    const int32_t exact = operation(at(a, i, kSignedA), at(b, i, kSignedB));
    const int32_t result = choose((flags & kSaturate) != 0, clamp(exact, low, high), exact);
    packed |= uint32_t{static_cast<Unsigned>(result)} << i * kBits<Unsigned>;
    c += result;
  }
  return choose((flags & kAccumulate) != 0, c, packed);
}
#define VIDEO_AS(name, T, expression) \
  TERNARY(name, uint32_t,             \
          video<T>(a, b, c, flags, [&](int32_t x, int32_t y) -> int32_t { return expression; }))
#define VIDEO(name, expression) \
  VIDEO_AS(name "2", uint16_t, expression) VIDEO_AS(name "4", uint8_t, expression)
VIDEO("vadd", x + y)
VIDEO("vsub", x - y)
VIDEO("vavrg", (x + y + (x + y >= 0)) >> 1)
VIDEO("vabsdiff", distance(x, y))
VIDEO("vmin", lesser(x, y))
VIDEO("vmax", greater(x, y))
VIDEO("vset", compare(x, y, flags))

}  // namespace warpfuzz::library
