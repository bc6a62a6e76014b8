// The operands of the fidelity suite: every pair of edge values, then seeded random ones.
// A change here makes the recording stale.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

namespace fidelity {

// A 16-bit kind fills both halves of a word, so that it serves packed instructions too.
enum Kind : uint8_t { kNone, kI16, kI32, kI64, kCount, kBit, kF16, kBF16, kF32, kF64, kRawF32 };

inline uint64_t mix(uint64_t x) {
  x = (x + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 31) * 0x94d049bb133111eb;
  return x ^ x >> 29;
}

struct RealLayout {
  int exponent_bits;
  int fraction_bits;

  int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  uint64_t sign() const { return uint64_t{1} << (exponent_bits + fraction_bits); }
  uint64_t unit() const { return uint64_t{1} << fraction_bits; }
  uint64_t infinity() const { return sign() - unit(); }
  // Two to the `power`, or the largest power of two if that is too large.
  uint64_t power(int power) const { return (bias() + (power < bias() ? power : bias())) * unit(); }
};

inline RealLayout layout_of(Kind kind) {
  switch (kind) {
    case kF16: return {5, 10};
    case kBF16: return {8, 7};
    case kF64: return {11, 52};
    default: return {8, 23};
  }
}

// The first kMildEdges suit functions that are only approximate. There are kEdges of each kind.
constexpr size_t kMildEdges = 12;
constexpr size_t kEdges = 24;

inline std::vector<uint64_t> real_edges(RealLayout f) {
  const uint64_t minus = f.sign();
  const uint64_t one = f.power(0);
  // clang-format off
  return {0, minus, one, minus | one, f.power(-1), f.power(1), minus | (f.power(1) + f.unit() / 4),
          f.infinity(), minus | f.infinity(), f.infinity() + f.unit() / 2, f.power(-12), f.power(6),
          1, minus | (f.unit() - 1), f.unit(), f.infinity() - 1, minus | (f.infinity() - 1), one + 1,
          one + f.unit() / 2, f.power(31), minus | f.power(31), f.power(63), f.power(16) - 1, f.power(32)};
  // clang-format on
}

inline std::vector<uint64_t> integer_edges(int bits) {
  const uint64_t top = uint64_t{1} << (bits - 1);
  // clang-format off
  return {0, 1, 2, 3, ~0ULL, ~1ULL, top, top - 1, top + 1, 127, 128, 255, 256, 0x7fff, 0x8000, 0xffff,
          0x800000, 0x1000001, 0x80808080, 0x7f7f7f7f, 0x7fff8000, 0xffffffff, 0x20000000000001, ~0x80ULL};
  // clang-format on
}

// Most lie near one, where sums cancel and conversions tie. `mild` ones all do.
inline uint64_t random_real(RealLayout f, uint64_t seed, bool mild) {
  const uint64_t bits = mix(seed) & (f.sign() * 2 - 1);
  const uint64_t choice = mix(~seed);
  if (!mild && choice % 4 == 0) return bits;
  const int spread = mild ? 4 : 13;
  const uint64_t dropped = mild || choice % 4 == 1 ? 0 : (choice >> 8) % f.fraction_bits;
  return (bits & f.sign()) | f.power(static_cast<int>((choice >> 16) % (2 * spread)) - spread) |
         (bits & (f.unit() - 1)) >> dropped << dropped;
}

// Operand `position` of sample `index`.
inline uint64_t operand(Kind kind, size_t position, size_t index, bool mild) {
  const uint64_t seed = mix(index * 4 + position);
  const bool at_edge = index < (mild ? kMildEdges : kEdges * kEdges);
  const size_t edge = mild            ? (index + position * 5) % kMildEdges
                      : position == 0 ? index % kEdges
                      : position == 1 ? index / kEdges % kEdges
                                      : seed % kEdges;
  if (kind == kNone) return 0;
  if (kind == kBit) return seed % 32;
  if (kind == kCount) return seed % 8 == 0 ? mix(seed) % 256 : mix(seed) % 67;
  if (kind <= kI64) {
    const int bits = kind == kI16 ? 16 : kind == kI32 ? 32 : 64;
    return at_edge ? integer_edges(bits)[edge] : mix(seed) >> (seed % 2 == 0 ? 0 : seed % 64);
  }
  const RealLayout f = layout_of(kind);
  const uint64_t value = at_edge ? real_edges(f)[edge] : random_real(f, seed, mild);
  return kind == kF16 || kind == kBF16 ? value | random_real(f, seed + 1, mild) << 16 : value;
}

}  // namespace fidelity
