// Arithmetic on drawn values, which travel as 64 bits and a type.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>

#include "warpfuzz/detail/engine.hpp"

namespace warpfuzz::engine {

using detail::Range;
using detail::Type;

// Holds any integer draw, and sums and differences of them.
using Wide = __int128_t;

constexpr bool is_real(Type type) { return type == Type::kFloat || type == Type::kDouble; }

constexpr Wide to_wide(Type type, uint64_t bits) {
  return type == Type::kSigned ? Wide{static_cast<int64_t>(bits)} : Wide{bits};
}
constexpr Wide low_of(const Range& range) { return to_wide(range.type, range.low); }
constexpr Wide high_of(const Range& range) { return to_wide(range.type, range.high); }

constexpr double to_real(Type type, uint64_t bits) {
  return type == Type::kFloat ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                              : std::bit_cast<double>(bits);
}
constexpr uint64_t from_real(Type type, double value) {
  return type == Type::kFloat ? std::bit_cast<uint32_t>(static_cast<float>(value))
                              : std::bit_cast<uint64_t>(value);
}

bool is_empty(const Range& range);
bool contains(const Range& range, uint64_t bits);
// The value nearest zero.
uint64_t simplest(const Range& range);
// The value of the range that is nearest to the given one.
uint64_t clamp_integer(const Range& range, Wide value);
uint64_t clamp_real(const Range& range, double value);

struct Fitted {
  uint64_t bits;
  bool exact;  // The value had a fitting type and was in range.
};
// Brings a value of any type into `range`.
Fitted fit(const Range& range, Type type, uint64_t bits);

// Orders the values of a range from the simplest, which has rank zero: integers by distance with
// the larger first; reals with whole numbers first, then short fractions, infinities and NaN.
__uint128_t rank_of(const Range& range, uint64_t bits);

// As a TOML value that reads back bit for bit.
std::string format_value(Type type, uint64_t bits);
// Such as "an integer from 1 to 128".
std::string describe(const Range& range);

}  // namespace warpfuzz::engine
