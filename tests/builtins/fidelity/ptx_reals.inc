// PTX on reals, and conversions.
#define ROUNDED(mode, t, T)                                                                        \
  PTX2("add." mode t, T, T, T) PTX2("sub." mode t, T, T, T) PTX2("mul." mode t, T, T, T)           \
  PTX3("fma." mode t, T, T, T, T) PTX2("div." mode t, T, T, T) PTX1("rcp." mode t, T, T)           \
  PTX1("sqrt." mode t, T, T)
#define REAL(t, T)                                                                                 \
  PTX2("min." t, T, T, T) PTX2("max." t, T, T, T) PTX1("neg." t, T, T) PTX1("abs." t, T, T)
#define TEST(name, T) BLOCK(name, I32, T, NONE, NONE, ".reg .pred p; " name " p, %1; selp.u32 %0, 1, 0, p;")
#define FULL(t, T)                                                                                 \
  ROUNDED("rn.", t, T) ROUNDED("rz.", t, T) ROUNDED("rm.", t, T) ROUNDED("rp.", t, T) REAL(t, T)   \
  PTX3("mad.rn." t, T, T, T, T) PTX2("copysign." t, T, T, T) TEST("testp.finite." t, T)            \
  TEST("testp.infinite." t, T) TEST("testp.number." t, T) TEST("testp.notanumber." t, T)           \
  TEST("testp.normal." t, T) TEST("testp.subnormal." t, T) PREDICATE("setp.ne." t, T, T)           \
  PREDICATE("setp.leu." t, T, T) PREDICATE("setp.num." t, T, T) PREDICATE("setp.nan." t, T, T)
#define SHORT(t, T)                                                                                \
  PTX2("add." t, T, T, T) PTX2("sub." t, T, T, T) PTX2("mul." t, T, T, T) REAL(t, T)               \
  PTX3("fma.rn." t, T, T, T, T) PTX3("fma.rn.relu." t, T, T, T, T) PTX2("max.NaN." t, T, T, T)     \
  PTX2("set.gtu.u32." t, I32, T, T)
FULL("f32", F32) FULL("f64", F64) ROUNDED("rn.", "ftz.f32", F32) REAL("ftz.f32", F32)
SHORT("f16", F16) SHORT("f16x2", F16X2) SHORT("bf16", BF16) SHORT("bf16x2", BF16X2)
PTX2("add.sat.f32", F32, F32, F32) PTX2("min.NaN.f32", F32, F32, F32) PTX2("add.ftz.sat.f16", F16, F16, F16)
PTX2("set.eq.f16x2.f16x2", F16X2, F16X2, F16X2) PTX2("set.lt.bf16x2.bf16x2", BF16X2, BF16X2, BF16X2)
PTX2("set.ge.ftz.f32.f32", F32, F32, F32) PTX3("slct.u32.f32", I32, I32, I32, F32)
PREDICATE("setp.gt.f16", F16, F16) PREDICATE("setp.equ.bf16", BF16, BF16)
BLOCK("literals", F32, F32, NONE, NONE, ".reg .f32 t; fma.rn.f32 t, %1, 0f40490FDB, -1.5e-1; mul.rn.f32 %0, t, 0d3FF8000000000000;")

APPROX("ex2.approx.f32", F32, ULPS(3)) APPROX("ex2.approx.ftz.f32", F32, ULPS(3))
APPROX("lg2.approx.f32", F32, WITHIN(3, 3e-7)) APPROX("sin.approx.f32", F32, WITHIN(1, 1e-5))
APPROX("cos.approx.ftz.f32", F32, WITHIN(1, 1e-5)) APPROX("tanh.approx.f32", F32, ULPS(8192))
APPROX("rcp.approx.f32", F32, ULPS(2)) APPROX("sqrt.approx.f32", F32, ULPS(2))
APPROX("rsqrt.approx.f32", F32, ULPS(3)) APPROX("rsqrt.approx.f64", F64, ULPS(2))
APPROX("ex2.approx.f16", F16, ULPS(2)) APPROX("tanh.approx.f16", F16, WITHIN(1, 5e-4))
APPROX("ex2.approx.ftz.bf16", BF16, ULPS(2)) APPROX("tanh.approx.bf16", BF16, WITHIN(1, 4e-3))
ASM("div.approx.f32", "div.approx.f32 %0, %1, %2;", F32, F32, F32, NONE, NONE, ULPS(3))
ASM("div.full.f32", "div.full.f32 %0, %1, %2;", F32, F32, F32, NONE, NONE, ULPS(3))

#define WITH_INTEGER(i, I, f, F, to_integer, to_real) \
  PTX1("cvt." to_integer "." i "." f, I, F) PTX1("cvt." to_real "." f "." i, F, I)
#define WITH_INTEGERS(f, F)                                                                        \
  WITH_INTEGER("s16", I16, f, F, "rni", "rn") WITH_INTEGER("u16", I16, f, F, "rzi", "rz")          \
  WITH_INTEGER("s32", I32, f, F, "rmi", "rm") WITH_INTEGER("u32", I32, f, F, "rpi", "rn")          \
  WITH_INTEGER("s64", I64, f, F, "rzi", "rn") WITH_INTEGER("u64", I64, f, F, "rni", "rp")          \
  PTX1("cvt.rni." f "." f, F, F) PTX1("cvt.rzi." f "." f, F, F) PTX1("cvt.rmi." f "." f, F, F)     \
  PTX1("cvt.rpi." f "." f, F, F)
#define NARROWING(to, R, from, A)                                                                  \
  PTX1("cvt.rn." to "." from, R, A) PTX1("cvt.rz." to "." from, R, A)                              \
  PTX1("cvt.rm." to "." from, R, A) PTX1("cvt.rp." to "." from, R, A)
WITH_INTEGERS("f16", F16) WITH_INTEGERS("bf16", BF16) WITH_INTEGERS("f32", F32) WITH_INTEGERS("f64", F64)
WITH_INTEGER("s8", I32, "f32", F32, "rni", "rn") WITH_INTEGER("u8", I32, "f32", F32, "rzi", "rn")
NARROWING("f32", F32, "f64", F64) NARROWING("f16", F16, "f64", F64) NARROWING("bf16", BF16, "f64", F64)
NARROWING("f16", F16, "f32", F32) NARROWING("bf16", BF16, "f32", F32)
PTX1("cvt.f32.f16", FLOAT, F16) PTX1("cvt.f32.bf16", FLOAT, BF16) PTX1("cvt.f64.f16", F64, F16)
PTX1("cvt.f64.f32", F64, F32) PTX1("cvt.ftz.f64.f32", F64, F32) PTX1("cvt.sat.f32.f32", F32, F32)
PTX1("cvt.rn.f16.bf16", F16, BF16) PTX1("cvt.rn.bf16.f16", BF16, F16) PTX1("cvt.rn.relu.f16.f32", F16, F32)
PTX1("cvt.rn.satfinite.bf16.f32", BF16, F32) PTX1("cvt.rna.tf32.f32", F32, F32) PTX1("cvt.rz.tf32.f32", F32, F32)
PTX2("cvt.rn.f16x2.f32", F16X2, F32, F32) PTX2("cvt.rz.relu.bf16x2.f32", BF16X2, F32, F32)
PTX2("cvt.rn.satfinite.e4m3x2.f32", I16, F32, F32) PTX2("cvt.rn.satfinite.relu.e5m2x2.f32", I16, F32, F32)
PTX1("cvt.rn.satfinite.e4m3x2.f16x2", I16, F16X2) PTX1("cvt.rn.satfinite.e5m2x2.f16x2", I16, F16X2)
PTX1("cvt.rn.f16x2.e4m3x2", F16X2, I16) PTX1("cvt.rn.f16x2.e5m2x2", F16X2, I16)
PTX1("cvt.s64.s32", I64, I32) PTX1("cvt.u64.u16", I64, I16) PTX1("cvt.u64.s16", I64, I16)
PTX1("cvt.s32.s8", I32, I32) PTX1("cvt.u16.u64", I16, I64) PTX1("cvt.s8.u32", I32, I32)
PTX1("cvt.sat.s8.s32", I32, I32) PTX1("cvt.sat.u8.s32", I32, I32) PTX1("cvt.sat.s32.u64", I32, I64)
PTX1("cvt.sat.u64.s64", I64, I64) PTX1("cvt.sat.s16.s64", I16, I64)
