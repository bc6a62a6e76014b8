// AMD: floating-point instructions, and the parts of ocml that libdevice has no twin for.
#include "compiler/library/amd/instruction.hpp"

namespace warpfuzz::library {

// An instruction in half, float and double. Its expression works on doubles.
#define UNARY_AS(name, T, expression)    \
  WARPFUZZ_BUILTIN(name, T, T operand) { \
    const double x = operand;            \
    return static_cast<T>(expression);   \
  }
#define UNARY(name, expression)                           \
  UNARY_AS("llvm.amdgcn." name ".f16", Half, expression)  \
  UNARY_AS("llvm.amdgcn." name ".f32", float, expression) \
  UNARY_AS("llvm.amdgcn." name ".f64", double, expression)

static int32_t exponent_of(double x) {
  const bool scaled = both(__builtin_isfinite(x), x != 0);
  return choose(scaled, __builtin_ilogb(choose(scaled, x, 1.0)) + 1, 0);
}
// The fraction of a tiny negative number must not round up to one.
static double fraction_of(double x, double largest) {
  return lesser(x - __builtin_floor(x), largest);
}

UNARY("rcp", 1 / x)
UNARY("rsq", 1 / __builtin_sqrt(x))
UNARY("sqrt", __builtin_sqrt(x))
UNARY("sin", __wf_sinpi(2 * x))
UNARY("cos", __wf_cospi(2 * x))
UNARY("frexp.mant", __builtin_ldexp(x, -exponent_of(x)))
UNARY_AS("llvm.amdgcn.fract.f16", Half, fraction_of(x, 0x1.ffcp-1))
UNARY_AS("llvm.amdgcn.fract.f32", float, fraction_of(x, 0x1.fffffep-1))
UNARY_AS("llvm.amdgcn.fract.f64", double, fraction_of(x, 0x1.fffffffffffffp-1))
UNARY_AS("__llvm_amdgcn_rcp_f16", Half, 1 / x)
WARPFUZZ_BUILTIN("llvm.amdgcn.exp2.f32", float, float x) { return __builtin_exp2f(x); }
WARPFUZZ_BUILTIN("llvm.amdgcn.log.f32", float, float x) { return __builtin_log2f(x); }
WARPFUZZ_BUILTIN("llvm.amdgcn.frexp.exp.i32.f32", int32_t, float x) { return exponent_of(x); }
WARPFUZZ_BUILTIN("llvm.amdgcn.frexp.exp.i32.f64", int32_t, double x) { return exponent_of(x); }

static float median_of(float a, float b, float c) {
  const float low = __builtin_fminf(a, b);
  const float median = __builtin_fmaxf(low, __builtin_fminf(__builtin_fmaxf(a, b), c));
  const bool any_nan = either(__builtin_isunordered(a, b), __builtin_isnan(c));
  return choose(any_nan, __builtin_fminf(low, c), median);
}
WARPFUZZ_BUILTIN("llvm.amdgcn.fmed3.f32", float, float a, float b, float c) {
  return median_of(a, b, c);
}

// `classes` has a bit for each kind of number, in the order of LLVM's is.fpclass.
template <class T, int... kBits>
static bool in_classes(T x, uint32_t classes) {
  return (((classes >> kBits & 1) & __builtin_isfpclass(x, 1 << kBits)) | ...) != 0;
}
#define CLASS(suffix, T)                                                       \
  WARPFUZZ_BUILTIN("llvm.amdgcn.class." suffix, bool, T x, uint32_t classes) { \
    return in_classes<T, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9>(x, classes);            \
  }
CLASS("f16", Half)
CLASS("f32", float)
CLASS("f64", double)

static Half to_half(double x, Rounding rounding) {
  return as<Half>(static_cast<uint16_t>(__wf_narrow(x, Format::kHalf, rounding, false)));
}
WARPFUZZ_BUILTIN("llvm.amdgcn.cvt.pkrtz", uint32_t, float low, float high) {
  return pack(to_half(low, Rounding::kZero), to_half(high, Rounding::kZero));
}

// Eight-bit reals, which are packed in a word. `upper` picks its upper half.
static uint32_t insert_pair(float a, float b, Format format, uint32_t word, bool upper) {
  const uint16_t pair = __wf_narrow(a, format, Rounding::kNearest, false) |
                        __wf_narrow(b, format, Rounding::kNearest, false) << 8;
  return choose(upper, (word & 0xffff) | uint32_t{pair} << 16, (word & 0xffff0000) | pair);
}
#define EIGHT_BITS(name, format)                                                                 \
  WARPFUZZ_BUILTIN("llvm.amdgcn.cvt.f32." name, float, uint32_t word, uint32_t index) {          \
    return __wf_widen(element<uint8_t>(word, index), format);                                    \
  }                                                                                              \
  WARPFUZZ_BUILTIN("llvm.amdgcn.cvt.pk.f32." name, uint64_t, uint32_t word, bool upper) {        \
    const float low = __wf_widen(element<uint8_t>(word, 2 * upper), format);                     \
    const float high = __wf_widen(element<uint8_t>(word, 2 * upper + 1), format);                \
    return join(as<uint32_t>(low), as<uint32_t>(high));                                          \
  }                                                                                              \
  WARPFUZZ_BUILTIN("llvm.amdgcn.cvt.pk." name ".f32", uint32_t, float a, float b, uint32_t word, \
                   bool upper) {                                                                 \
    return insert_pair(a, b, format, word, upper);                                               \
  }                                                                                              \
  INSTRUCTION("v_cvt_pk_" name "_f32", uint32_t, float a, float b, uint32_t old) {               \
    return insert_pair(a, b, format, old, false);                                                \
  }
EIGHT_BITS("fp8", __wf_has_fnuz_reals() != 0 ? Format::kE4M3Fnuz : Format::kE4M3)
EIGHT_BITS("bf8", __wf_has_fnuz_reals() != 0 ? Format::kE5M2Fnuz : Format::kE5M2)

#define ROUNDED_AS(suffix, mode, T)                              \
  WARPFUZZ_BUILTIN("__ocml_add_" suffix, T, T a, T b) {          \
    return rounded(Operation::kAdd, mode, a, b, b);              \
  }                                                              \
  WARPFUZZ_BUILTIN("__ocml_sub_" suffix, T, T a, T b) {          \
    return rounded(Operation::kAdd, mode, a, -b, b);             \
  }                                                              \
  WARPFUZZ_BUILTIN("__ocml_mul_" suffix, T, T a, T b) {          \
    return rounded(Operation::kMultiply, mode, a, b, b);         \
  }                                                              \
  WARPFUZZ_BUILTIN("__ocml_div_" suffix, T, T a, T b) {          \
    return rounded(Operation::kDivide, mode, a, b, b);           \
  }                                                              \
  WARPFUZZ_BUILTIN("__ocml_sqrt_" suffix, T, T a) {              \
    return rounded(Operation::kSquareRoot, mode, a, a, a);       \
  }                                                              \
  WARPFUZZ_BUILTIN("__ocml_fma_" suffix, T, T a, T b, T c) {     \
    return rounded(Operation::kFusedMultiplyAdd, mode, a, b, c); \
  }
#define ROUNDED(name, mode)                                                                     \
  ROUNDED_AS(name "_f32", mode, float)                                                          \
  ROUNDED_AS(name "_f64", mode, double)                                                         \
  WARPFUZZ_BUILTIN("__ocml_cvt" name "_f16_f32", Half, float x) { return to_half(x, mode); }    \
  WARPFUZZ_BUILTIN("__ocml_cvt" name "_f32_f64", float, double x) { return to_float(x, mode); } \
  FROM_INTEGER(name, "s32", int32_t, mode)                                                      \
  FROM_INTEGER(name, "u32", uint32_t, mode)                                                     \
  FROM_INTEGER(name, "s64", int64_t, mode)                                                      \
  FROM_INTEGER(name, "u64", uint64_t, mode)
#define FROM_INTEGER(name, suffix, T, mode)                                 \
  WARPFUZZ_BUILTIN("__ocml_cvt" name "_f64_" suffix, double, T x) {         \
    return __wf_from_integer(x, T(-1) < 0, mode);                           \
  }                                                                         \
  WARPFUZZ_BUILTIN("__ocml_cvt" name "_f32_" suffix, float, T x) {          \
    return to_float(__wf_from_integer(x, T(-1) < 0, Rounding::kOdd), mode); \
  }
ROUNDED("rte", Rounding::kNearest)
ROUNDED("rtz", Rounding::kZero)
ROUNDED("rtn", Rounding::kDown)
ROUNDED("rtp", Rounding::kUp)

// A double holds enough of the exact result that rounding it again is harmless.
static Half fused(Half a, Half b, Half c) { return Half(double{a} * double{b} + double{c}); }
static Half power(Half x, int32_t n) { return Half(__builtin_pow(x, n)); }
// OpenCL's vector tests answer all ones for true.
static uint32_t pack_tests(bool low, bool high) {
  return choose(low, 0xffffU, 0U) | choose(high, 0xffff0000U, 0U);
}

WARPFUZZ_BUILTIN("__ocml_fma_f16", Half, Half a, Half b, Half c) { return fused(a, b, c); }
WARPFUZZ_BUILTIN("__ocml_fma_2f16", uint32_t, uint32_t a, uint32_t b, uint32_t c) {
  return pack(fused(low_half(a), low_half(b), low_half(c)),
              fused(high_half(a), high_half(b), high_half(c)));
}
WARPFUZZ_BUILTIN("__ocml_pown_f16", Half, Half x, int32_t n) { return power(x, n); }
WARPFUZZ_BUILTIN("__ocml_pown_2f16", uint32_t, uint32_t x, uint32_t n) {
  return pack(power(low_half(x), element<int16_t>(n, 0)),
              power(high_half(x), element<int16_t>(n, 1)));
}
WARPFUZZ_BUILTIN("__ocml_isinf_f16", int32_t, Half x) { return __builtin_isinf(x); }
WARPFUZZ_BUILTIN("__ocml_isnan_f16", int32_t, Half x) { return __builtin_isnan(x); }
WARPFUZZ_BUILTIN("__ocml_isinf_2f16", uint32_t, uint32_t x) {
  return pack_tests(__builtin_isinf(low_half(x)), __builtin_isinf(high_half(x)));
}
WARPFUZZ_BUILTIN("__ocml_isnan_2f16", uint32_t, uint32_t x) {
  return pack_tests(__builtin_isnan(low_half(x)), __builtin_isnan(high_half(x)));
}

static float dot(uint32_t a, uint32_t b, float addend, bool saturate) {
  const float sum = double{low_half(a)} * double{low_half(b)} +
                    double{high_half(a)} * double{high_half(b)} + addend;
  return choose(saturate, __builtin_fminf(__builtin_fmaxf(sum, 0), 1), sum);
}
WARPFUZZ_BUILTIN("llvm.amdgcn.fdot2", float, uint32_t a, uint32_t b, float addend, bool saturate) {
  return dot(a, b, addend, saturate);
}
WARPFUZZ_BUILTIN("__ockl_fdot2", float, uint32_t a, uint32_t b, float addend, bool saturate) {
  return dot(a, b, addend, saturate);
}

#define ON_FLOATS(mnemonic, expression)                                                       \
  INSTRUCTION(mnemonic, float, float a, [[maybe_unused]] float b, [[maybe_unused]] float c) { \
    return expression;                                                                        \
  }
// `get` takes one half of a register or of a pair of them, and `put` joins two.
#define ON_PAIRS(mnemonic, Pair, get, put, expression)                                        \
  INSTRUCTION(mnemonic, Pair, Pair x, Pair y, Pair z) {                                       \
    const auto each = [](auto a, auto b, [[maybe_unused]] auto c) { return expression; };     \
    return put(each(get(x, 0), get(y, 0), get(z, 0)), each(get(x, 1), get(y, 1), get(z, 1))); \
  }
static Half half_at(uint32_t pair, uint32_t i) { return as<Half>(element<uint16_t>(pair, i)); }
static float float_at(uint64_t pair, uint32_t i) { return as<float>(uint32_t(pair >> 32 * i)); }
static uint64_t pack(float low, float high) { return join(as<uint32_t>(low), as<uint32_t>(high)); }

ON_FLOATS("v_rcp_f32", 1 / a)
ON_FLOATS("v_rsq_f32", 1 / __builtin_sqrtf(a))
ON_FLOATS("v_sqrt_f32", __builtin_sqrtf(a))
ON_FLOATS("v_exp_f32", __builtin_exp2f(a))
ON_FLOATS("v_log_f32", __builtin_log2f(a))
ON_FLOATS("v_add_f32", a + b)
ON_FLOATS("v_sub_f32", a - b)
ON_FLOATS("v_mul_f32", (a * b))
ON_FLOATS("v_fma_f32", __builtin_fmaf(a, b, c))
ON_FLOATS("v_fmac_f32", __builtin_fmaf(a, b, c))
ON_FLOATS("v_min_f32", __builtin_fminf(a, b))
ON_FLOATS("v_max_f32", __builtin_fmaxf(a, b))
ON_FLOATS("v_min3_f32", __builtin_fminf(__builtin_fminf(a, b), c))
ON_FLOATS("v_max3_f32", __builtin_fmaxf(__builtin_fmaxf(a, b), c))
ON_FLOATS("v_med3_f32", median_of(a, b, c))
ON_PAIRS("v_pk_add_f32", uint64_t, float_at, pack, a + b)
ON_PAIRS("v_pk_mul_f32", uint64_t, float_at, pack, (a * b))
ON_PAIRS("v_pk_fma_f32", uint64_t, float_at, pack, __builtin_fmaf(a, b, c))
ON_PAIRS("v_pk_add_f16", uint32_t, half_at, pack, Half(a + b))
ON_PAIRS("v_pk_mul_f16", uint32_t, half_at, pack, Half(a* b))
ON_PAIRS("v_pk_fma_f16", uint32_t, half_at, pack, fused(a, b, c))
INSTRUCTION("v_cvt_pkrtz_f16_f32", uint32_t, float low, float high) {
  return pack(to_half(low, Rounding::kZero), to_half(high, Rounding::kZero));
}
INSTRUCTION("v_dot2_f32_f16", float, uint32_t a, uint32_t b, float c) {
  return dot(a, b, c, false);
}
INSTRUCTION("v_dot2c_f32_f16", float, uint32_t a, uint32_t b, float c) {
  return dot(a, b, c, false);
}

}  // namespace warpfuzz::library
