// PTX: logic, shifts and bit fields. Counts beyond the width are defined here, unlike in C++.
#include "compiler/library/nvidia/ptx.hpp"

namespace warpfuzz::library {

template <class T>
static T shift_left(T a, uint32_t count) {
  return choose<T>(count < kBits<T>, a << (count & (kBits<T> - 1)), 0);
}
template <class T>
static T shift_right(T a, uint32_t count) {
  const T shifted = a >> lesser(count, kBits<T> - 1);
  return choose<T>(either(std::is_signed_v<T>, count < kBits<T>), shifted, 0);
}
template <class T>
static T low_ones(uint32_t count) {
  return ~shift_left<T>(~T{0}, count);
}

#define LOGIC(type, T)                                      \
  PTX("and." type, T, T a, T b, uint32_t) { return a & b; } \
  PTX("or." type, T, T a, T b, uint32_t) { return a | b; }  \
  PTX("xor." type, T, T a, T b, uint32_t) { return a ^ b; } \
  PTX("not." type, T, T a, uint32_t) { return ~a; }
#define SHIFT_RIGHT(type, T) \
  PTX("shr." type, T, T a, uint32_t count, uint32_t) { return shift_right(a, count); }
#define WORD(bits)                                                                 \
  LOGIC("b" #bits, uint##bits##_t)                                                 \
  SHIFT_RIGHT("b" #bits, uint##bits##_t)                                           \
  SHIFT_RIGHT("u" #bits, uint##bits##_t)                                           \
  SHIFT_RIGHT("s" #bits, int##bits##_t)                                            \
  PTX("shl.b" #bits, uint##bits##_t, uint##bits##_t a, uint32_t count, uint32_t) { \
    return shift_left(a, count);                                                   \
  }                                                                                \
  PTX("cnot.b" #bits, bool, uint##bits##_t a, uint32_t) { return a == 0; }         \
  PTX("setp.b" #bits, bool, uint##bits##_t a, uint##bits##_t b, uint32_t flags) {  \
    return compare(a, b, flags);                                                   \
  }
LOGIC("pred", uint8_t)
WORD(16)
WORD(32)
WORD(64)

// The position of the highest bit that differs from the sign, or all ones.
template <class T>
static uint32_t find_bit(T a, bool as_shift) {
  const auto bits = static_cast<std::make_unsigned_t<T>>(choose<T>(a < 0, ~a, a));
  const uint32_t zeros = __builtin_clzg(bits, 0);
  return choose(bits == 0, ~0U, as_shift ? zeros : kBits<T> - 1 - zeros);
}

template <class T>
static T extract_field(T a, uint8_t position, uint8_t length) {
  using Unsigned = std::make_unsigned_t<T>;
  const T shifted = shift_right(a, position);
  const auto mask = low_ones<Unsigned>(length);
  const bool negative =
      both(both(std::is_signed_v<T>, length != 0), (shift_right(shifted, length - 1U) & 1) != 0);
  return (shifted & mask) | choose<Unsigned>(negative, ~mask, 0);
}

template <class T>
static T insert_field(T a, T b, uint8_t position, uint8_t length) {
  const T mask = shift_left(low_ones<T>(length), position);
  return (b & ~mask) | (shift_left(a, position) & mask);
}

#define FIELDS(type, T)                                                              \
  PTX("bfind." type, uint32_t, T a, uint32_t) { return find_bit(a, false); }         \
  PTX("bfind.shiftamt." type, uint32_t, T a, uint32_t) { return find_bit(a, true); } \
  PTX("bfe." type, T, T a, uint8_t position, uint8_t length, uint32_t) {             \
    return extract_field(a, position, length);                                       \
  }
FIELDS("u32", uint32_t)
FIELDS("u64", uint64_t)
FIELDS("s32", int32_t)
FIELDS("s64", int64_t)

#define COUNTS(type, T)                                                                  \
  PTX("popc." type, uint32_t, T a, uint32_t) { return __builtin_popcountg(a); }          \
  PTX("clz." type, uint32_t, T a, uint32_t) { return __builtin_clzg(a, int{kBits<T>}); } \
  PTX("brev." type, T, T a, uint32_t) { return __builtin_elementwise_bitreverse(a); }    \
  PTX("bfi." type, T, T a, T b, uint8_t position, uint8_t length, uint32_t) {            \
    return insert_field(a, b, position, length);                                         \
  }
COUNTS("b32", uint32_t)
COUNTS("b64", uint64_t)

static uint32_t clamped(uint32_t count) { return lesser(count, 32U); }
static uint32_t wrapped(uint32_t count) { return count & 31; }
// The modifiers are in alphabetical order, so the mode comes before or after the direction.
#define MODE(mode, left, right, limit)                                                        \
  PTX("shf." left ".b32", uint32_t, uint32_t low, uint32_t high, uint32_t count, uint32_t) {  \
    return join(low, high) << limit(count) >> 32;                                             \
  }                                                                                           \
  PTX("shf." right ".b32", uint32_t, uint32_t low, uint32_t high, uint32_t count, uint32_t) { \
    return join(low, high) >> limit(count);                                                   \
  }                                                                                           \
  PTX("bmsk." mode ".b32", uint32_t, uint32_t position, uint32_t length, uint32_t) {          \
    return shift_left(low_ones<uint32_t>(limit(length)), limit(position));                    \
  }                                                                                           \
  PTX("szext." mode ".u32", uint32_t, uint32_t a, uint32_t length, uint32_t) {                \
    return extract_field(a, 0, limit(length));                                                \
  }                                                                                           \
  PTX("szext." mode ".s32", int32_t, int32_t a, uint32_t length, uint32_t) {                  \
    return extract_field(a, 0, limit(length));                                                \
  }
MODE("clamp", "clamp.l", "clamp.r", clamped)
MODE("wrap", "l.wrap", "r.wrap", wrapped)

PTX("lop3.b32", uint32_t, uint32_t a, uint32_t b, uint32_t c, uint32_t table, uint32_t) {
  const auto row = [&](uint32_t i) { return -(table >> i & 1); };
  const auto pick = [](uint32_t mask, uint32_t yes, uint32_t no) {
    return (mask & yes) | (~mask & no);
  };
  const auto half = [&](uint32_t i) {
    return pick(b, pick(c, row(i + 3), row(i + 2)), pick(c, row(i + 1), row(i)));
  };
  return pick(a, half(4), half(0));
}

// The `offset`th set bit from `base`, counting up or down, or all ones.
static uint32_t find_nth(uint32_t mask, uint32_t base, int32_t offset) {
  const bool down = offset < 0;
  const uint32_t start = choose(down, 31 - base, base);
  const uint32_t wanted = choose(down, -offset, offset);
  const uint32_t bits = choose(down, __builtin_bitreverse32(mask), mask) & shift_left(~0U, start);
  uint32_t found = 0;  // The longest run of low bits that holds fewer than `wanted`.
#pragma unroll
  for (uint32_t step = 16; step != 0; step /= 2) {
    const uint32_t below = __builtin_popcount(bits & low_ones<uint32_t>(found + step));
    found = choose(below < wanted, found + step, found);
  }
  const uint32_t nth =
      choose(uint32_t(__builtin_popcount(bits)) < wanted, ~0U, choose(down, 31 - found, found));
  return choose(offset == 0, choose((shift_right(mask, base) & 1) != 0, base, ~0U), nth);
}
PTX("fns.b32", uint32_t, uint32_t mask, uint32_t base, int32_t offset, uint32_t) {
  return find_nth(mask, base, offset);
}
WARPFUZZ_BUILTIN("llvm.nvvm.fns", uint32_t, uint32_t mask, uint32_t base, int32_t offset) {
  return find_nth(mask, base, offset);
}

PTX("prmt.b32", uint32_t, uint32_t a, uint32_t b, uint32_t selectors, uint32_t) {
  return permute_bytes(a, b, selectors);
}
WARPFUZZ_BUILTIN("llvm.nvvm.prmt", uint32_t, uint32_t a, uint32_t b, uint32_t selectors) {
  return permute_bytes(a, b, selectors);
}
// A mode is four sets of selectors, of which the last two bits of `c` pick one.
#define PERMUTE(mode, sets)                                                          \
  PTX("prmt." mode ".b32", uint32_t, uint32_t a, uint32_t b, uint32_t c, uint32_t) { \
    return permute_bytes(a, b, uint64_t{sets} >> (c & 3) * 16);                      \
  }
PERMUTE("f4e", 0x6543'5432'4321'3210)
PERMUTE("b4e", 0x0123'7012'6701'5670)
PERMUTE("rc8", 0x3333'2222'1111'0000)
PERMUTE("ecl", 0x3333'3222'3211'3210)
PERMUTE("ecr", 0x3210'2210'1110'0000)
PERMUTE("rc16", 0x3232'1010'3232'1010)

}  // namespace warpfuzz::library
