// The generator from a seed to a buffer's data.
#include "engine/cases/data.hpp"

#include <cmath>
#include <limits>

#include "engine/cases/data_rule.hpp"

namespace warpfuzz::engine {
namespace {

// Spread evenly over a range wider than this, nearly every value would be huge. Such a range is
// spread over its bit patterns, and so over its exponents.
constexpr double kWideReals = 0x1p40;

// Numbers the reals of a type in increasing order.
uint64_t ordinal_of(Type type, uint64_t bits) {
  const uint64_t sign = uint64_t{1} << (type == Type::kFloat ? 31 : 63);
  const uint64_t size = bits & (sign - 1);
  return (bits & sign) != 0 ? -size : size;
}

Uniform uniform_over(const Range& range) {
  if (!is_real(range.type)) return {.type = range.type, .first = range.low, .last = range.high};
  const double low = to_real(range.type, range.low), high = to_real(range.type, range.high);
  return {.type = range.type,
          .evenly = high - low <= kWideReals,
          .low = low,
          .high = high,
          .first = ordinal_of(range.type, range.low),
          .last = ordinal_of(range.type, range.high)};
}

Edges edges_of(const Range& range) {
  Edges edges{};
  if (!is_real(range.type)) {
    const Wide low = low_of(range), high = high_of(range);
    for (const Wide edge : std::initializer_list<Wide>{low, high, 0, 1, -1, low + 1, high - 1, 2})
      edges.values[edges.count++] = clamp_integer(range, edge);
    return edges;
  }
  const double low = to_real(range.type, range.low), high = to_real(range.type, range.high);
  const double tiny = to_real(range.type, 1);
  constexpr double kInfinity = std::numeric_limits<double>::infinity(), kNan = NAN;
  for (const double edge : {low, high, 0.0, -0.0, 1.0, -1.0, tiny, kInfinity, -kInfinity, kNan})
    edges.values[edges.count++] = clamp_real(range, edge);
  return edges;
}

}  // namespace

uint64_t uniform_value(const Range& range, uint64_t bits) { return uniform_over(range)(bits); }
uint64_t edge_value(const Range& range, uint64_t bits) { return edges_of(range)(bits); }

uint64_t varied_seed(uint64_t seed) {
  return seed == 0 || seed % 8 == 3 || seed % 8 == 5 ? seed - seed % 8 + 1 : seed;
}

DataRule data_rule(uint64_t seed, const Range& range) {
  return {seed, simplest(range), uniform_over(range), edges_of(range)};
}

void generate_data(uint64_t seed, const Range& range, uint64_t first, std::span<uint64_t> values) {
  data_rule(seed, range).with_function([&](auto value_at) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = value_at(first + i);
  });
}

}  // namespace warpfuzz::engine
