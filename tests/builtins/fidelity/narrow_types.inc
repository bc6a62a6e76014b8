// The functions of cuda_fp16.h, cuda_bf16.h and cuda_fp8.h, which are written in inline PTX.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define NEAR(name, f, T) EXPRESSION(name, T, T, NONE, NONE, f(x), ULPS(1))
#define NAMED1(prefix, f, R, A) EXPRESSION(prefix #f, R, A, NONE, NONE, f(x), EXACT)
#define NAMED2(prefix, f, R, A) EXPRESSION(prefix #f, R, A, A, NONE, f(x, y), EXACT)
#define NAMED3(prefix, f, A) EXPRESSION(prefix #f, A, A, A, A, f(x, y, z), EXACT)
#define FAMILY(p, T, T2)                                                                           \
  NAMED2(p, __hadd, T, T) NAMED2(p, __hsub_sat, T, T) NAMED2(p, __hmul, T, T) NAMED3(p, __hfma, T) \
  NAMED2(p, __hadd2, T2, T2) NAMED2(p, __hmul2_sat, T2, T2) NAMED3(p, __hfma2_relu, T2)            \
  NAMED2(p, __hmax, T, T) NAMED2(p, __hmin2_nan, T2, T2) NAMED1(p, __hneg, T, T)                   \
  NAMED1(p, __habs2, T2, T2) NAMED2(p, __hlt, INT, T) NAMED2(p, __hgeu, INT, T)                    \
  NAMED2(p, __heq2, T2, T2) NAMED2(p, __hbne2, INT, T2) NAMED2(p, __hle2_mask, I32, T2)            \
  NAMED1(p, __hisnan, INT, T) NAMED1(p, __hisinf, INT, T) NAMED1(p, __lowhigh2highlow, T2, T2)     \
  NAMED1(p, __high2float, FLOAT, T2) NAMED1(p, hceil, T, T) NAMED1(p, h2rint, T2, T2)              \
  NEAR(p "hexp", hexp, T) NEAR(p "hlog", hlog, T) NEAR(p "hsqrt", hsqrt, T) NEAR(p "hrcp", hrcp, T) \
  NEAR(p "hsin", hsin, T) NEAR(p "hexp2", hexp2, T) NEAR(p "hrsqrt", hrsqrt, T)                    \
  EXPRESSION(p "__hdiv", T, T, T, NONE, __hdiv(x, y), ULPS(1))
FAMILY("half:", HALF, HALF2)
FAMILY("bfloat16:", BRAIN, BRAIN2)

MODES(CALL1, __float2half, HALF, FLOAT) MODES(CALL1, __float2bfloat16, BRAIN, FLOAT)
MODES(CALL1, __half2int, INT, HALF) MODES(CALL1, __bfloat162ull, I64, BRAIN)
MODES(CALL1, __int2half, HALF, INT) MODES(CALL1, __ll2bfloat16, BRAIN, LONG)
CALL1(__double2half, HALF, F64) CALL1(__double2bfloat16, BRAIN, F64)
CALL1(__half2float, FLOAT, HALF) CALL1(__bfloat162float, FLOAT, BRAIN)
CALL2(__floats2half2_rn, HALF2, FLOAT, FLOAT) CALL2(__floats2bfloat162_rn, BRAIN2, FLOAT, FLOAT)

#define FP8(format)                                                                                            \
  EXPRESSION("float to " #format, I32, FLOAT, NONE, NONE, __nv_cvt_float_to_fp8(x, __NV_SATFINITE, format), EXACT) \
  EXPRESSION("double to " #format, I32, F64, NONE, NONE, __nv_cvt_double_to_fp8(x, __NV_NOSAT, format), EXACT) \
  EXPRESSION("half2 to " #format, I32, HALF2, NONE, NONE, __nv_cvt_halfraw2_to_fp8x2(x, __NV_SATFINITE, format), EXACT) \
  EXPRESSION(#format " to half", HALF, I16, NONE, NONE, __nv_cvt_fp8_to_halfraw(x & 255, format), EXACT)
FP8(__NV_E4M3)
FP8(__NV_E5M2)
// NOLINTEND(bugprone-macro-parentheses)
