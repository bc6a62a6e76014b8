// The comparisons that one run made. The program's hooks write it, and the mutator reads it.
#pragma once

#include <array>
#include <cstdint>

#include "engine/search/mutator.hpp"

namespace warpfuzz::engine {

struct ComparisonLog {
  // Places in the code are told apart by a hash of this many bits.
  static constexpr int kPlaceBits = 12;
  // A loop would fill the log from one place.
  static constexpr uint8_t kMaxForPlace = 6;

  bool in_use = false;  // The engine's mutator is running, and not only libFuzzer's own.
  bool recording = false;
  size_t size = 0;
  std::array<Comparison, 2048> entries{};
  std::array<uint8_t, 1 << kPlaceBits> counts{};
  std::array<uint64_t, 1 << kPlaceBits> last_operands{};
};

}  // namespace warpfuzz::engine
