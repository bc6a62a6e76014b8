// AMD: bit operations, 24-bit products and integer dot products.
#include "compiler/library/amd/instruction.hpp"

namespace warpfuzz::library {

#define BITS(suffix, T)                                                                           \
  WARPFUZZ_BUILTIN("__ockl_clz_" suffix, T, T x) { return __builtin_clzg(x, int{8 * sizeof x}); } \
  WARPFUZZ_BUILTIN("__ockl_ctz_" suffix, T, T x) { return __builtin_ctzg(x, int{8 * sizeof x}); } \
  WARPFUZZ_BUILTIN("__ockl_popcount_" suffix, T, T x) { return __builtin_popcountg(x); }
BITS("u8", uint8_t)
BITS("u16", uint16_t)
BITS("u32", uint32_t)
BITS("u64", uint64_t)

// The `width` bits of `word` from bit `offset` up, extended as T is. `width` is 1 to 32.
template <class T>
static T field(uint32_t word, uint32_t offset, uint32_t width) {
  return static_cast<T>(static_cast<T>(word) >> offset << (32 - width)) >> (32 - width);
}
template <class T>
static T extract(uint32_t word, uint32_t offset, uint32_t width) {
  return choose<T>((width & 31) == 0, 0, field<T>(word, offset & 31, greater(width & 31, 1U)));
}
WARPFUZZ_BUILTIN("llvm.amdgcn.ubfe.i32", uint32_t, uint32_t word, uint32_t offset, uint32_t width) {
  return extract<uint32_t>(word, offset, width);
}
WARPFUZZ_BUILTIN("llvm.amdgcn.sbfe.i32", int32_t, uint32_t word, uint32_t offset, uint32_t width) {
  return extract<int32_t>(word, offset, width);
}

WARPFUZZ_BUILTIN("__ockl_mul24_u32", uint32_t, uint32_t a, uint32_t b) {
  return field<uint32_t>(a, 0, 24) * field<uint32_t>(b, 0, 24);
}
WARPFUZZ_BUILTIN("__ockl_mul24_i32", uint32_t, uint32_t a, uint32_t b) {
  return int64_t{field<int32_t>(a, 0, 24)} * field<int32_t>(b, 0, 24);
}
WARPFUZZ_BUILTIN("__ockl_mul_hi_u32", uint32_t, uint32_t a, uint32_t b) {
  return uint64_t{a} * b >> 32;
}
WARPFUZZ_BUILTIN("__ockl_mul_hi_i32", int32_t, int32_t a, int32_t b) {
  return int64_t{a} * b >> 32;
}
WARPFUZZ_BUILTIN("__ockl_mul_hi_u64", uint64_t, uint64_t a, uint64_t b) {
  return __uint128_t{a} * b >> 64;
}
WARPFUZZ_BUILTIN("__ockl_mul_hi_i64", int64_t, int64_t a, int64_t b) {
  return __int128_t{a} * b >> 64;
}

static uint32_t distance(uint32_t a, uint32_t b) { return greater(a, b) - lesser(a, b); }
template <class T>
static uint32_t distance_at(uint32_t a, uint32_t b, uint32_t i) {
  return distance(element<T>(a, i), element<T>(b, i));
}
WARPFUZZ_BUILTIN("__ockl_sadd_u32", uint32_t, uint32_t a, uint32_t b, uint32_t sum) {
  return sum + distance(a, b);
}
WARPFUZZ_BUILTIN("llvm.amdgcn.sad.u8", uint32_t, uint32_t a, uint32_t b, uint32_t sum) {
  for (uint32_t i = 0; i < 4; ++i) sum += distance_at<uint8_t>(a, b, i);
  return sum;
}
WARPFUZZ_BUILTIN("llvm.amdgcn.sad.u16", uint32_t, uint32_t a, uint32_t b, uint32_t sum) {
  return sum + distance_at<uint16_t>(a, b, 0) + distance_at<uint16_t>(a, b, 1);
}

WARPFUZZ_BUILTIN("llvm.amdgcn.alignbyte", uint32_t, uint32_t high, uint32_t low, uint32_t bytes) {
  return join(low, high) >> (bytes & 3) * 8;
}

// Selectors 0 to 7 pick a byte, 8 to 11 the sign of an odd byte, 12 zeros and the rest ones.
static uint32_t permuted_byte(uint64_t bytes, uint32_t selector) {
  const uint32_t byte = bytes >> (selector & 7) * 8 & 255;
  const bool sign = (bytes >> ((selector & 3) * 16 + 15) & 1) != 0;
  return choose(selector < 8, byte, choose(choose(selector < 12, sign, selector > 12), 255U, 0U));
}
static uint32_t permute(uint32_t high, uint32_t low, uint32_t selectors) {
  const auto at = [&](uint32_t i) {
    return permuted_byte(join(low, high), element<uint8_t>(selectors, i)) << 8 * i;
  };
  return at(0) | at(1) | at(2) | at(3);
}
WARPFUZZ_BUILTIN("llvm.amdgcn.perm", uint32_t, uint32_t high, uint32_t low, uint32_t selectors) {
  return permute(high, low, selectors);
}

template <class T>
static T dot(uint32_t count, uint32_t a, uint32_t b, T addend, bool saturate) {
  const uint32_t width = 32 / count;
  int64_t sum = addend;
  for (uint32_t offset = 0; offset < 32; offset += width) {
    sum += int64_t{field<T>(a, offset, width)} * field<T>(b, offset, width);
  }
  constexpr bool kSigned = T(-1) < 0;
  const auto limited =
      clamp<int64_t>(sum, kSigned ? INT32_MIN : 0, kSigned ? INT32_MAX : int64_t{UINT32_MAX});
  return choose(saturate, limited, sum);
}
#define DOT(name, T, count)                                                                   \
  WARPFUZZ_BUILTIN("llvm.amdgcn." name, T, uint32_t a, uint32_t b, T addend, bool saturate) { \
    return dot(count, a, b, addend, saturate);                                                \
  }                                                                                           \
  WARPFUZZ_BUILTIN("__ockl_" name, T, uint32_t a, uint32_t b, T addend, bool saturate) {      \
    return dot(count, a, b, addend, saturate);                                                \
  }
DOT("sdot2", int32_t, 2)
DOT("sdot4", int32_t, 4)
DOT("sdot8", int32_t, 8)
DOT("udot2", uint32_t, 2)
DOT("udot4", uint32_t, 4)
DOT("udot8", uint32_t, 8)

#define ON_WORDS(mnemonic, expression)                                     \
  INSTRUCTION(mnemonic, uint32_t, uint32_t a, [[maybe_unused]] uint32_t b, \
              [[maybe_unused]] uint32_t c) {                               \
    return expression;                                                     \
  }
ON_WORDS("v_mov_b32", a)
ON_WORDS("v_add_u32", a + b)
ON_WORDS("v_sub_u32", a - b)
ON_WORDS("v_add3_u32", a + b + c)
ON_WORDS("v_and_b32", (a & b))
ON_WORDS("v_or_b32", a | b)
ON_WORDS("v_xor_b32", a ^ b)
ON_WORDS("v_and_or_b32", (a & b) | c)
ON_WORDS("v_lshlrev_b32", b << (a & 31))
ON_WORDS("v_lshrrev_b32", b >> (a & 31))
ON_WORDS("v_bfe_u32", extract<uint32_t>(a, b, c))
ON_WORDS("v_perm_b32", permute(a, b, c))

}  // namespace warpfuzz::library
