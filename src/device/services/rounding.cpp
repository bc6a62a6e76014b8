// Arithmetic and conversions in a chosen rounding mode, for every floating-point format.
#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>

#include "abi/services.hpp"

using warpfuzz::abi::Format;
using warpfuzz::abi::Operation;
using warpfuzz::abi::Rounding;

#pragma STDC FENV_ACCESS ON

namespace {

// Which patterns are not finite numbers.
enum class Specials { kIeee, kOnlyNan, kNanForMinusZero };

struct Layout {
  int exponent_bits;
  int fraction_bits;
  int padding_bits;  // Zeros below the fraction.
  Specials specials;

  bool has_minus_zero() const { return specials != Specials::kNanForMinusZero; }
  int bias() const { return (1 << (exponent_bits - 1)) - (has_minus_zero() ? 1 : 0); }
  uint32_t sign() const { return 1U << (exponent_bits + fraction_bits); }
  uint32_t nan() const { return has_minus_zero() ? sign() - 1 : sign(); }
  // The first pattern that is not a finite number.
  uint32_t overflow() const {
    return specials == Specials::kIeee ? sign() - (1U << fraction_bits) : nan();
  }
};

// In the order of Format.
constexpr std::array<Layout, 8> kLayouts{{
    {8, 23, 0, Specials::kIeee},
    {8, 10, 13, Specials::kIeee},
    {5, 10, 0, Specials::kIeee},
    {8, 7, 0, Specials::kIeee},
    {4, 3, 0, Specials::kOnlyNan},
    {5, 2, 0, Specials::kIeee},
    {4, 3, 0, Specials::kNanForMinusZero},
    {5, 2, 0, Specials::kNanForMinusZero},
}};

// In the order of Rounding.
constexpr std::array kHostModes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD,
                                FE_UPWARD,    FE_TONEAREST,  FE_TOWARDZERO};

template <class Compute>
double in_mode(Rounding rounding, Compute compute) {
  const int previous = std::fegetround();
  std::fesetround(kHostModes[static_cast<size_t>(rounding)]);
  std::feclearexcept(FE_INEXACT);
  const double result = compute();
  const bool sticky = rounding == Rounding::kOdd && std::fetestexcept(FE_INEXACT) != 0;
  std::fesetround(previous);
  return std::bit_cast<double>(std::bit_cast<uint64_t>(result) | uint64_t{sticky});
}

bool toward_zero(Rounding rounding, bool negative) {
  return rounding == Rounding::kZero || rounding == (negative ? Rounding::kUp : Rounding::kDown);
}

double round_magnitude(double magnitude, Rounding rounding, bool negative) {
  if (rounding == Rounding::kNearest) return std::nearbyint(magnitude);
  if (rounding == Rounding::kNearestAway) return std::round(magnitude);
  return toward_zero(rounding, negative) ? std::floor(magnitude) : std::ceil(magnitude);
}

}  // namespace

double __wf_rounded(Operation operation, Rounding rounding, double a, double b, double c) {
  return in_mode(rounding, [&] {
    switch (operation) {
      case Operation::kAdd: return a + b;
      case Operation::kMultiply: return a * b;
      case Operation::kDivide: return a / b;
      case Operation::kSquareRoot: return std::sqrt(a);
      case Operation::kFusedMultiplyAdd: break;
    }
    return std::fma(a, b, c);
  });
}

double __wf_from_integer(uint64_t bits, bool is_signed, Rounding rounding) {
  // A long double holds any 64-bit integer exactly.
  const long double exact = is_signed ? static_cast<long double>(static_cast<int64_t>(bits))
                                      : static_cast<long double>(bits);
  return in_mode(rounding, [&] { return static_cast<double>(exact); });
}

uint32_t __wf_narrow(double value, Format format, Rounding rounding, bool finite) {
  const Layout& layout = kLayouts[static_cast<size_t>(format)];
  if (std::isnan(value)) return layout.nan() << layout.padding_bits;
  const bool negative = std::signbit(value);
  uint64_t bits = layout.overflow();
  if (std::isfinite(value)) {
    // A carry out of the fraction lands in the exponent, which is just what it should do.
    const int exponent = std::max(value == 0 ? INT32_MIN : std::ilogb(value), 1 - layout.bias());
    const double units = std::ldexp(std::abs(value), layout.fraction_bits - exponent);
    bits = (static_cast<uint64_t>(exponent + layout.bias() - 1) << layout.fraction_bits) +
           static_cast<uint64_t>(round_magnitude(units, rounding, negative));
    finite = finite || toward_zero(rounding, negative);
  }
  bits = std::min<uint64_t>(bits, layout.overflow() - (finite ? 1 : 0));
  if (negative && (bits != 0 || layout.has_minus_zero())) bits |= layout.sign();
  return bits << layout.padding_bits;
}

double __wf_widen(uint32_t bits, Format format) {
  const Layout& layout = kLayouts[static_cast<size_t>(format)];
  bits >>= layout.padding_bits;
  const double sign = (bits & layout.sign()) != 0 ? -1 : 1;
  if (bits != layout.nan()) bits &= layout.sign() - 1;
  if (bits >= layout.overflow()) {
    return layout.specials == Specials::kIeee && bits == layout.overflow()
               ? sign * std::numeric_limits<double>::infinity()
               : std::numeric_limits<double>::quiet_NaN();
  }
  const int exponent = std::max(static_cast<int>(bits >> layout.fraction_bits), 1);
  const uint32_t units = bits - (static_cast<uint32_t>(exponent - 1) << layout.fraction_bits);
  return sign * std::ldexp(units, exponent - layout.bias() - layout.fraction_bits);
}
