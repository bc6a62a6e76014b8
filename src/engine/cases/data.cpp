// The generator from a seed to a buffer's data.
#include "engine/cases/data.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "engine/support/random.hpp"

namespace warpfuzz::engine {
namespace {

// Spread evenly over a range wider than this, nearly every value would be huge. Such a range is
// spread over its bit patterns, and so over its exponents.
constexpr double kWideReals = 0x1p40;
constexpr uint64_t kRealRampLength = 1024;

// Numbers the reals of a type in increasing order.
int64_t ordinal_of(Type type, uint64_t bits) {
  const uint64_t sign = uint64_t{1} << (type == Type::kFloat ? 31 : 63);
  const auto size = static_cast<int64_t>(bits & (sign - 1));
  return (bits & sign) != 0 ? -size : size;
}

uint64_t real_with_ordinal(Type type, int64_t ordinal) {
  const uint64_t sign = uint64_t{1} << (type == Type::kFloat ? 31 : 63);
  return ordinal < 0 ? sign | static_cast<uint64_t>(-ordinal) : static_cast<uint64_t>(ordinal);
}

// Holds what is the same for every element, as filling buffers is a large part of a case's time.
class Uniform {
 public:
  explicit Uniform(const Range& range) : type_(range.type), first_(range.low), last_(range.high) {
    if (!is_real(type_)) return;
    low_ = to_real(type_, range.low);
    high_ = to_real(type_, range.high);
    evenly_ = high_ - low_ <= kWideReals;
    first_ = ordinal_of(type_, range.low);
    last_ = ordinal_of(type_, range.high);
  }

  uint64_t operator()(uint64_t bits) const {
    if (evenly_) {
      const double offset = (high_ - low_) * (static_cast<int64_t>(bits >> 11) * 0x1p-53);
      return from_real(type_, std::min(low_ + offset, high_));
    }
    const uint64_t value = first_ + scale(bits, last_ - first_);
    return is_real(type_) ? real_with_ordinal(type_, static_cast<int64_t>(value)) : value;
  }

 private:
  Type type_;
  uint64_t first_;
  uint64_t last_;
  double low_ = 0;
  double high_ = 0;
  bool evenly_ = false;
};

uint64_t ramp_value(const Range& range, uint64_t index) {
  if (is_real(range.type)) {
    return uniform_value(range, index % kRealRampLength * (UINT64_MAX / (kRealRampLength - 1)));
  }
  const uint64_t last = range.high - range.low;
  return range.low + (last == UINT64_MAX ? index : index % (last + 1));
}

}  // namespace

uint64_t uniform_value(const Range& range, uint64_t bits) { return Uniform(range)(bits); }

uint64_t edge_value(const Range& range, uint64_t bits) {
  if (!is_real(range.type)) {
    const Wide low = low_of(range), high = high_of(range);
    const std::array<Wide, 8> edges{low, high, 0, 1, -1, low + 1, high - 1, 2};
    return clamp_integer(range, edges[scale(bits, edges.size() - 1)]);
  }
  const double low = to_real(range.type, range.low), high = to_real(range.type, range.high);
  const double tiny = to_real(range.type, 1);
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::array<double, 10> edges{low, high, 0.0, -0.0, 1, -1, tiny, kInfinity, -kInfinity, NAN};
  return clamp_real(range, edges[scale(bits, edges.size() - 1)]);
}

void generate_data(uint64_t seed, const Range& range, uint64_t first, std::span<uint64_t> values) {
  if (seed == 0) return void(std::ranges::fill(values, simplest(range)));
  const Uniform uniform(range);
  const uint64_t origin = mix(seed);
  const auto bits_at = [&](uint64_t index) { return mix(origin + (index + 1) * kGoldenGamma); };
  const auto fill = [&](auto value_at) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = value_at(first + i);
  };
  switch (seed % 8) {
    case 0: return fill([&](uint64_t i) { return edge_value(range, bits_at(i)); });
    case 3: return void(std::ranges::fill(values, uniform(bits_at(0))));
    case 4: return fill([&](uint64_t i) { return uniform(bits_at(bits_at(i) % 4)); });
    case 5: return fill([&](uint64_t i) { return ramp_value(range, i); });
    case 6:
      return fill([&](uint64_t i) {
        const uint64_t bits = bits_at(i);
        return bits % 16 == 0 ? edge_value(range, bits) : uniform(bits);
      });
    default: return fill([&](uint64_t i) { return uniform(bits_at(i)); });
  }
}

}  // namespace warpfuzz::engine
