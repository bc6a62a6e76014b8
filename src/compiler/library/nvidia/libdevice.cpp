// NVIDIA: the parts of libdevice that ocml has no twin for. The rest is in common/math.cpp.
#include "compiler/library/nvidia/ptx.hpp"

namespace warpfuzz::library {

#define UNARY(name, Result, T, expression) \
  WARPFUZZ_BUILTIN("__nv_" name, Result, T a) { return expression; }
#define BINARY(name, T, expression) \
  WARPFUZZ_BUILTIN("__nv_" name, T, T a, T b) { return expression; }

UNARY("abs", int32_t, int32_t, choose(a < 0, -a, a))
UNARY("llabs", int64_t, int64_t, choose(a < 0, -a, a))
UNARY("brev", uint32_t, uint32_t, __builtin_bitreverse32(a))
UNARY("brevll", uint64_t, uint64_t, __builtin_bitreverse64(a))
UNARY("clz", int32_t, uint32_t, __builtin_clzg(a, 32))
UNARY("clzll", int32_t, uint64_t, __builtin_clzg(a, 64))
UNARY("ffs", int32_t, int32_t, __builtin_ffs(a))
UNARY("ffsll", int32_t, int64_t, __builtin_ffsll(a))
UNARY("popc", int32_t, uint32_t, __builtin_popcountg(a))
UNARY("popcll", int32_t, uint64_t, __builtin_popcountg(a))
UNARY("bswap16_impl", uint16_t, uint16_t, __builtin_bswap16(a))
UNARY("bswap32_impl", uint32_t, uint32_t, __builtin_bswap32(a))
UNARY("bswap64_impl", uint64_t, uint64_t, __builtin_bswap64(a))

#define INTEGERS(prefix, T, T64)                                           \
  BINARY(prefix "min", T, lesser(a, b))                                    \
  BINARY(prefix "max", T, greater(a, b))                                   \
  BINARY(prefix "llmin", T64, lesser(a, b))                                \
  BINARY(prefix "llmax", T64, greater(a, b))                               \
  BINARY(prefix "mul24", T, multiply_24(a, b))                             \
  BINARY(prefix "mulhi", T, multiply_high(a, b))                           \
  BINARY(prefix "mul64hi", T64, multiply_high(a, b))                       \
  BINARY(prefix "hadd", T, (Wide<T>{a} + b) >> 1)                          \
  BINARY(prefix "rhadd", T, (Wide<T>{a} + b + 1) >> 1)                     \
  WARPFUZZ_BUILTIN("__nv_" prefix "sad", uint32_t, T a, T b, uint32_t c) { \
    return c + distance(a, b);                                             \
  }
INTEGERS("", int32_t, int64_t)
INTEGERS("u", uint32_t, uint64_t)

WARPFUZZ_BUILTIN("__nv_byte_perm", uint32_t, uint32_t a, uint32_t b, uint32_t selectors) {
  return permute_bytes(a, b, selectors & 0x7777);
}

// Arguments and results are matched by their bits, so these have nothing to do.
UNARY("float_as_int", uint32_t, uint32_t, a)
UNARY("float_as_uint", uint32_t, uint32_t, a)
UNARY("int_as_float", uint32_t, uint32_t, a)
UNARY("uint_as_float", uint32_t, uint32_t, a)
UNARY("double_as_longlong", uint64_t, uint64_t, a)
UNARY("longlong_as_double", uint64_t, uint64_t, a)
UNARY("double2loint", uint32_t, uint64_t, a)
UNARY("double2hiint", uint32_t, uint64_t, a >> 32)
WARPFUZZ_BUILTIN("__nv_hiloint2double", uint64_t, uint32_t high, uint32_t low) {
  return join(low, high);
}

UNARY("finitef", int32_t, float, __builtin_isfinite(a))
UNARY("isfinited", int32_t, double, __builtin_isfinite(a))
UNARY("isinff", int32_t, float, __builtin_isinf(a))
UNARY("isinfd", int32_t, double, __builtin_isinf(a))
UNARY("isnanf", int32_t, float, __builtin_isnan(a))
UNARY("isnand", int32_t, double, __builtin_isnan(a))
UNARY("signbitf", int32_t, float, __builtin_signbit(a))
UNARY("signbitd", int32_t, double, __builtin_signbit(a))
UNARY("llrintf", int64_t, float, to_integer<int64_t>(a, Rounding::kNearest))
UNARY("llrint", int64_t, double, to_integer<int64_t>(a, Rounding::kNearest))
UNARY("llroundf", int64_t, float, to_integer<int64_t>(__builtin_roundf(a), Rounding::kZero))
UNARY("llround", int64_t, double, to_integer<int64_t>(__builtin_round(a), Rounding::kZero))
UNARY("saturatef", uint32_t, uint32_t, finish<F32>(a, kSaturate))
UNARY("frsqrt_rn", float, float, __wf_rsqrt(a))
UNARY("float2half_rn", uint16_t, float, F16::encode(a))
UNARY("half2float", float, uint16_t, F16::decode(a))
UNARY("int2double_rn", double, int32_t, a)
UNARY("uint2double_rn", double, uint32_t, a)

// These two keep the documented oddities of the fast forms: a negative base gives a NaN, and a
// divisor over 2^126 gives zero.
BINARY("fast_powf", float, __builtin_exp2(b* __builtin_log2(a)))
BINARY("fast_fdividef", float,
       choose(__builtin_fabsf(b) > 0x1p126F, a* __builtin_copysignf(0, b), a / b))
WARPFUZZ_BUILTIN("__nv_fast_sincosf", void, float x, float* sine, float* cosine) {
  *sine = __builtin_sinf(x);
  *cosine = __builtin_cosf(x);
}

// Rounding to nearest is what the host does anyway.
#define ARITHMETIC(letter, fused, suffix, T, mode)                                          \
  BINARY(letter "add" suffix, T,                                                            \
         mode == Rounding::kNearest ? a + b : rounded(Operation::kAdd, mode, a, b, b))      \
  BINARY(letter "sub" suffix, T,                                                            \
         mode == Rounding::kNearest ? a - b : rounded(Operation::kAdd, mode, a, -b, b))     \
  BINARY(letter "mul" suffix, T,                                                            \
         mode == Rounding::kNearest ? a * b : rounded(Operation::kMultiply, mode, a, b, b)) \
  BINARY(letter "div" suffix, T,                                                            \
         mode == Rounding::kNearest ? a / b : rounded(Operation::kDivide, mode, a, b, b))   \
  UNARY(letter "rcp" suffix, T, T,                                                          \
        mode == Rounding::kNearest ? 1 / a : rounded(Operation::kDivide, mode, T{1}, a, a)) \
  UNARY(letter "sqrt" suffix, T, T, rounded(Operation::kSquareRoot, mode, a, a, a))         \
  FUSED(fused suffix, T, mode)
#define FUSED(name, T, mode)                                                   \
  WARPFUZZ_BUILTIN("__nv_" name, T, T a, T b, T c) {                           \
    if (mode == Rounding::kNearest) return __builtin_elementwise_fma(a, b, c); \
    return rounded(Operation::kFusedMultiplyAdd, mode, a, b, c);               \
  }
#define CONVERSIONS(name, suffix, T, mode)                        \
  UNARY("float2" name suffix, T, float, to_integer<T>(a, mode))   \
  UNARY("double2" name suffix, T, double, to_integer<T>(a, mode)) \
  UNARY(name "2float" suffix, uint32_t, T, from_integer<F32>(a, static_cast<uint32_t>(mode)))
#define ROUNDED(suffix, mode)                                                     \
  ARITHMETIC("f", "fmaf", suffix, float, mode)                                    \
  ARITHMETIC("d", "fma", suffix, double, mode)                                    \
  FUSED("fmaf_ieee" suffix, float, mode)                                          \
  CONVERSIONS("int", suffix, int32_t, mode)                                       \
  CONVERSIONS("uint", suffix, uint32_t, mode)                                     \
  CONVERSIONS("ll", suffix, int64_t, mode)                                        \
  CONVERSIONS("ull", suffix, uint64_t, mode)                                      \
  UNARY("ll2double" suffix, double, int64_t, __wf_from_integer(a, true, mode))    \
  UNARY("ull2double" suffix, double, uint64_t, __wf_from_integer(a, false, mode)) \
  UNARY("double2float" suffix, float, double, to_float(a, mode))
// NOLINTBEGIN(misc-redundant-expression): one mode of the four is compared with itself.
ROUNDED("_rn", Rounding::kNearest)
ROUNDED("_rz", Rounding::kZero)
ROUNDED("_rd", Rounding::kDown)
ROUNDED("_ru", Rounding::kUp)
// NOLINTEND(misc-redundant-expression)

}  // namespace warpfuzz::library
