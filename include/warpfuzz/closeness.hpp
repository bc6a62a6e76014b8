// The oracle for floating-point results that need not be exact.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <vector>

#include "warpfuzz/buffer.hpp"
#include "warpfuzz/float16.hpp"
#include "warpfuzz/verdict.hpp"

namespace warpfuzz {

// How far a result may lie from the expected value. Make one with absolute(), relative() or ulps(),
// and add several up with +.
struct Tolerance {
  double absolute = 0;
  double relative = 0;  // A fraction of the expected value.
  double ulps = 0;      // Steps of the result's own type, at the expected value.

  friend Tolerance operator+(Tolerance a, Tolerance b) {
    return {a.absolute + b.absolute, a.relative + b.relative, a.ulps + b.ulps};
  }
};

inline Tolerance absolute(double error) { return {error, 0, 0}; }
inline Tolerance relative(double fraction) { return {0, fraction, 0}; }
inline Tolerance ulps(double steps) { return {0, 0, steps}; }

namespace detail {

template <class T>
double widen(const T& value) {
  return static_cast<std::conditional_t<std::is_arithmetic_v<T>, double, float>>(value);
}

// The distance between neighbouring values of T at `value`.
template <class T>
double ulp_at(double value) {
  int fraction_bits = 0;
  int min_exponent = 0;
  if constexpr (std::is_integral_v<T>) {
    return 1;
  } else if constexpr (sizeof(T) > 2) {
    fraction_bits = std::numeric_limits<T>::digits - 1;
    min_exponent = std::numeric_limits<T>::min_exponent - 1;
  } else {
    static_assert(sizeof(T) == 2, "convert an 8-bit float to float, and give a relative tolerance");
    // Vendors seldom specialise numeric_limits, but only bfloat16 holds a number this large.
    const bool is_half = std::isinf(widen(static_cast<T>(1e10F)));
    fraction_bits = is_half ? Half::kFractionBits : BFloat16::kFractionBits;
    min_exponent = is_half ? Half::kMinExponent : BFloat16::kMinExponent;
  }
  return std::ldexp(
      1.0, std::max(value == 0 ? min_exponent : std::ilogb(value), min_exponent) - fraction_bits);
}

// Keeps the element whose error is the largest multiple of what it was allowed.
template <class T>
class WorstError {
 public:
  explicit WorstError(Tolerance tolerance) : tolerance_(tolerance) {}

  void add(size_t index, double actual, double expected) {
    if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return;
    double allowed = 0;
    double excess = std::numeric_limits<double>::infinity();
    if (std::isfinite(actual) && std::isfinite(expected)) {
      allowed = tolerance_.absolute + tolerance_.relative * std::abs(expected);
      if (tolerance_.ulps != 0) allowed += tolerance_.ulps * ulp_at<T>(expected);
      const double error = std::abs(actual - expected);
      if (error <= allowed) return;
      excess = error / std::max(allowed, std::numeric_limits<float>::denorm_min() * 1.0);
    }
    if (failures_++ == 0 || excess > worst_.excess)
      worst_ = {index, actual, expected, allowed, excess};
  }

  Verdict verdict(size_t size) const {
    if (failures_ == 0) return Verdict::pass();
    Message text;
    if (size > 1) {
      text << failures_ << " of " << size << " elements are off, worst of all element "
           << worst_.index << ": ";
    }
    text << "got " << worst_.actual << ", not " << worst_.expected;
    // No tolerance applies to a NaN or an infinity.
    if (std::isfinite(worst_.actual) && std::isfinite(worst_.expected))
      text << " within " << static_cast<float>(worst_.allowed);
    Verdict failure = Verdict::fail(text.text());
    return std::isfinite(worst_.actual) ? failure : std::move(failure).due_to_non_finite();
  }

 private:
  struct Element {
    size_t index;
    double actual;
    double expected;
    double allowed;
    double excess;
  };

  Tolerance tolerance_;
  size_t failures_ = 0;
  Element worst_{};
};

}  // namespace detail

// Whether a result is within `tolerance` of the expected value. An infinity is close only to
// itself, and NaN only to NaN.
template <class Actual, class Expected>
Verdict is_close(const Actual& actual, const Expected& expected, Tolerance tolerance) {
  detail::WorstError<Actual> errors(tolerance);
  errors.add(0, detail::widen(actual), detail::widen(expected));
  return errors.verdict(1);
}

// The same for every element. A failure names the worst.
//   WARPFUZZ_CHECK(wf::all_close(out, reference, wf::absolute(1e-5) + wf::ulps(2)));
template <class Actual, class Expected>
Verdict all_close(const std::vector<Actual>& actual, const std::vector<Expected>& expected,
                  Tolerance tolerance) {
  if (actual.size() != expected.size()) {
    return Verdict::fail("got ", actual.size(), " elements, not ", expected.size());
  }
  detail::WorstError<Actual> errors(tolerance);
  for (size_t i = 0; i < actual.size(); ++i) {
    errors.add(i, detail::widen(actual[i]), detail::widen(expected[i]));
  }
  return errors.verdict(actual.size());
}

template <class Actual, class Expected>
Verdict all_close(const Buffer<Actual>& actual, const std::vector<Expected>& expected,
                  Tolerance tolerance) {
  return all_close(actual.read(), expected, tolerance);
}

}  // namespace warpfuzz
