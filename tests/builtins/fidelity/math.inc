// The math library. An error is the one that CUDA's guide documents, plus one unit for the host's.
#define MATH1(fn, narrow, wide)                                    \
  EXPRESSION(#fn "f", FLOAT, FLOAT, NONE, NONE, fn##f(x), narrow)   \
  EXPRESSION(#fn, F64, F64, NONE, NONE, fn(x), wide)
#define MATH2(fn, narrow, wide)                                      \
  EXPRESSION(#fn "f", FLOAT, FLOAT, FLOAT, NONE, fn##f(x, y), narrow) \
  EXPRESSION(#fn, F64, F64, F64, NONE, fn(x, y), wide)
#define MATH3(fn, narrow, wide)                                          \
  EXPRESSION(#fn "f", FLOAT, FLOAT, FLOAT, FLOAT, fn##f(x, y, z), narrow) \
  EXPRESSION(#fn, F64, F64, F64, F64, fn(x, y, z), wide)
#define SECOND(fn, R32, R64, Other32, Other64, ...)                                                     \
  EXPRESSION(#fn "f#2", R32, FLOAT, NONE, NONE, [&] { Other32 o; fn##f(x, &o); return o; }(), __VA_ARGS__) \
  EXPRESSION(#fn "#2", R64, F64, NONE, NONE, [&] { Other64 o; fn(x, &o); return o; }(), __VA_ARGS__)

MATH1(acos, ULPS(3), ULPS(3)) MATH1(acosh, ULPS(5), ULPS(4)) MATH1(asin, ULPS(3), ULPS(3))
MATH1(asinh, ULPS(4), ULPS(4)) MATH1(atan, ULPS(3), ULPS(3)) MATH1(atanh, ULPS(4), ULPS(3))
MATH1(cbrt, ULPS(2), ULPS(2)) MATH1(rcbrt, ULPS(2), ULPS(2)) MATH1(rsqrt, ULPS(3), ULPS(2))
MATH1(cos, ULPS(3), ULPS(3)) MATH1(cosh, ULPS(3), ULPS(2)) MATH1(cospi, ULPS(2), ULPS(3))
MATH1(sin, ULPS(3), ULPS(3)) MATH1(sinh, ULPS(4), ULPS(3)) MATH1(sinpi, ULPS(2), ULPS(3))
MATH1(tan, ULPS(5), ULPS(3)) MATH1(tanh, ULPS(3), ULPS(2))
MATH1(exp, ULPS(3), ULPS(2)) MATH1(exp2, ULPS(3), ULPS(2)) MATH1(exp10, ULPS(3), ULPS(2))
MATH1(expm1, ULPS(2), ULPS(2)) MATH1(log, ULPS(2), ULPS(2)) MATH1(log2, ULPS(2), ULPS(2))
MATH1(log10, ULPS(3), ULPS(2)) MATH1(log1p, ULPS(2), ULPS(2))
MATH1(erf, ULPS(3), ULPS(3)) MATH1(erfc, ULPS(5), ULPS(6)) MATH1(erfcx, ULPS(5), ULPS(5))
MATH1(erfinv, ULPS(3), ULPS(6)) MATH1(erfcinv, ULPS(5), ULPS(7))
MATH1(normcdf, ULPS(6), ULPS(6)) MATH1(normcdfinv, ULPS(6), ULPS(9))
MATH1(tgamma, ULPS(6), ULPS(11)) MATH1(lgamma, WITHIN(7, 2e-6), WITHIN(5, 1e-14))
MATH1(j0, WITHIN(10, 2.2e-6), WITHIN(8, 5e-12)) MATH1(j1, WITHIN(10, 2.2e-6), WITHIN(8, 5e-12))
MATH1(y0, WITHIN(10, 2.2e-6), WITHIN(8, 5e-12)) MATH1(y1, WITHIN(10, 2.2e-6), WITHIN(8, 5e-12))
MATH1(cyl_bessel_i0, ULPS(7), ULPS(7)) MATH1(cyl_bessel_i1, ULPS(7), ULPS(7))
MATH2(atan2, ULPS(4), ULPS(3)) MATH2(pow, ULPS(5), ULPS(3))
MATH2(hypot, ULPS(4), ULPS(3)) MATH2(rhypot, ULPS(3), ULPS(2))
MATH3(norm3d, ULPS(4), ULPS(3)) MATH3(rnorm3d, ULPS(3), ULPS(2))
MATH1(ceil, EXACT, EXACT) MATH1(floor, EXACT, EXACT) MATH1(trunc, EXACT, EXACT)
MATH1(rint, EXACT, EXACT) MATH1(nearbyint, EXACT, EXACT) MATH1(round, EXACT, EXACT)
MATH1(sqrt, EXACT, EXACT) MATH1(fabs, EXACT, EXACT) MATH1(logb, EXACT, EXACT)
MATH2(copysign, EXACT, EXACT) MATH2(fdim, EXACT, EXACT) MATH2(fmod, EXACT, EXACT)
MATH2(remainder, EXACT, EXACT) MATH2(nextafter, EXACT, EXACT) MATH3(fma, EXACT, EXACT)
// C leaves the order of the two zeros open, and adding zero hides it.
EXPRESSION("fmaxf", FLOAT, FLOAT, FLOAT, NONE, fmaxf(x, y) + 0.0F, EXACT)
EXPRESSION("fminf", FLOAT, FLOAT, FLOAT, NONE, fminf(x, y) + 0.0F, EXACT)
EXPRESSION("fmax", F64, F64, F64, NONE, fmax(x, y) + 0.0, EXACT)
EXPRESSION("fmin", F64, F64, F64, NONE, fmin(x, y) + 0.0, EXACT)
CALL2(ldexpf, FLOAT, FLOAT, INT) CALL2(ldexp, F64, F64, INT)
CALL2(scalbnf, FLOAT, FLOAT, INT) CALL2(scalbn, F64, F64, INT)
EXPRESSION("frexpf", FLOAT, FLOAT, NONE, NONE, [&] { int e; return frexpf(x, &e); }(), EXACT)
EXPRESSION("frexp", F64, F64, NONE, NONE, [&] { int e; return frexp(x, &e); }(), EXACT)
EXPRESSION("modff", FLOAT, FLOAT, NONE, NONE, [&] { float w; return modff(x, &w); }(), EXACT)
EXPRESSION("modf", F64, F64, NONE, NONE, [&] { double w; return modf(x, &w); }(), EXACT)
SECOND(modf, FLOAT, F64, float, double, EXACT)
EXPRESSION("sincosf", FLOAT, FLOAT, NONE, NONE, [&] { float s; float k; sincosf(x, &s, &k); return s / k; }(), ULPS(7))
EXPRESSION("sincospi", F64, F64, NONE, NONE, [&] { double s; double k; sincospi(x, &s, &k); return s / k; }(), ULPS(7))
EXPRESSION("norm4df", FLOAT, FLOAT, FLOAT, FLOAT, norm4df(x, y, z, 2), ULPS(4))
EXPRESSION("rnorm4d", F64, F64, F64, F64, rnorm4d(x, y, z, 2), ULPS(2))
EXPRESSION("classify", INT, FLOAT, F64, NONE, isnan(x) + 2 * isinf(x) + 4 * isfinite(x) + 8 * signbit(x) +
           16 * isnan(y) + 32 * isinf(y) + 64 * isfinite(y) + 128 * signbit(y), EXACT)
