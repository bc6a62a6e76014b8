// Arithmetic on drawn values.
#include "engine/cases/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace warpfuzz::engine {
namespace {

// Below this, a double holds every whole number.
constexpr double kExactWholeNumbers = 0x1p53;

__uint128_t rank_of_real(double value) {
  const __uint128_t negative = std::signbit(value) ? 1 : 0;
  const double size = std::fabs(value);
  if (size < kExactWholeNumbers && size == std::floor(size)) {
    return 1 + 2 * static_cast<__uint128_t>(size) + negative;
  }
  const auto bits = std::bit_cast<uint64_t>(size);
  constexpr int kFractionBits = 52;
  const int digits = kFractionBits - std::min(kFractionBits, std::countr_zero(bits));
  const int level = std::isnan(size) ? 100 : std::isinf(size) ? 99 : 1 + digits;
  // Among equally short fractions, those nearer to 1 are the simpler.
  const auto one = std::bit_cast<uint64_t>(1.0);
  const __uint128_t distance = bits > one ? bits - one : one - bits;
  return static_cast<__uint128_t>(level) << 96 | distance << 1 | negative;
}

std::string shortest(auto value) {
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof digits, value).ptr};
}

std::string format_real(Type type, uint64_t bits) {
  const double value = to_real(type, bits);
  if (std::isnan(value) && bits != from_real(type, NAN)) {
    char digits[32];
    std::snprintf(digits, sizeof digits, "\"bits:0x%0*llx\"", type == Type::kFloat ? 8 : 16,
                  static_cast<unsigned long long>(bits));
    return digits;
  }
  if (!std::isfinite(value)) return shortest(value);
  std::string text = type == Type::kFloat ? shortest(static_cast<float>(value)) : shortest(value);
  // A reader rounds twice, to double and then to float, which takes a few floats elsewhere.
  if (from_real(type, std::strtod(text.c_str(), nullptr)) != bits) text = shortest(value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace

bool is_empty(const Range& range) {
  if (!is_real(range.type)) return low_of(range) > high_of(range);
  return !(to_real(range.type, range.low) <= to_real(range.type, range.high));
}

bool contains(const Range& range, uint64_t bits) {
  if (!is_real(range.type)) {
    const Wide value = to_wide(range.type, bits);
    return low_of(range) <= value && value <= high_of(range);
  }
  const double value = to_real(range.type, bits);
  if (std::isnan(value)) return (range.flags & detail::kNan) != 0;
  if (std::isinf(value) && (range.flags & detail::kInfinities) != 0) return true;
  return to_real(range.type, range.low) <= value && value <= to_real(range.type, range.high);
}

uint64_t clamp_integer(const Range& range, Wide value) {
  return static_cast<uint64_t>(std::clamp(value, low_of(range), high_of(range)));
}

uint64_t clamp_real(const Range& range, double value) {
  const uint64_t bits = from_real(range.type, value);
  if (contains(range, bits)) return bits;
  if (std::isnan(value)) return simplest(range);
  return value < to_real(range.type, range.high) ? range.low : range.high;
}

uint64_t simplest(const Range& range) {
  return is_real(range.type) ? clamp_real(range, 0) : clamp_integer(range, 0);
}

Fitted fit(const Range& range, Type type, uint64_t bits) {
  if (type == range.type && contains(range, bits)) return {bits, true};
  if (is_real(range.type)) {
    const double value =
        is_real(type) ? to_real(type, bits) : static_cast<double>(to_wide(type, bits));
    const uint64_t rounded = from_real(range.type, value);
    const bool overflowed = std::isfinite(value) && std::isinf(to_real(range.type, rounded));
    return {clamp_real(range, value),
            type != Type::kBool && !overflowed && contains(range, rounded)};
  }
  bool whole = type != Type::kBool || range.type == Type::kBool;
  Wide value = to_wide(type, bits);
  if (is_real(type)) {
    const double real = to_real(type, bits);
    whole = std::fabs(real) <= kExactWholeNumbers && real == std::floor(real);
    value = std::isnan(real) ? 0 : static_cast<Wide>(std::clamp(real, -0x1p64, 0x1p64));
  }
  return {clamp_integer(range, value), whole && low_of(range) <= value && value <= high_of(range)};
}

__uint128_t rank_of(const Range& range, uint64_t bits) {
  const uint64_t origin = simplest(range);
  if (bits == origin) return 0;
  if (is_real(range.type)) return rank_of_real(to_real(range.type, bits));
  const Wide distance = to_wide(range.type, bits) - to_wide(range.type, origin);
  return distance > 0 ? 2 * distance - 1 : -2 * distance;
}

std::string format_value(Type type, uint64_t bits) {
  if (is_real(type)) return format_real(type, bits);
  if (type == Type::kBool) return bits != 0 ? "true" : "false";
  if (type == Type::kSigned) return std::to_string(static_cast<int64_t>(bits));
  // TOML's integers end at 2^63 - 1.
  return bits <= INT64_MAX ? std::to_string(bits) : '"' + std::to_string(bits) + '"';
}

std::string describe(const Range& range) {
  const auto bound = [&](uint64_t bits) {
    return range.type == Type::kUnsigned ? std::to_string(bits) : format_value(range.type, bits);
  };
  if (range.type == Type::kBool && range.low != range.high) return "true or false";
  std::string text = is_real(range.type) ? "a number" : "an integer";
  text += " from " + bound(range.low) + " to " + bound(range.high);
  if ((range.flags & detail::kInfinities) != 0) text += " or an infinity";
  if ((range.flags & detail::kNan) != 0) text += " or nan";
  return text;
}

}  // namespace warpfuzz::engine
