// Learns which extents each buffer's length is a product of. An index overflows where one buffer
// is huge, and few of the sets of extents that chance would pick make one so.
#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "engine/cases/choices.hpp"
#include "engine/running/buffers.hpp"

namespace warpfuzz::engine {

// A bit for each of a case's first extents. Later ones are the elements of some list.
using ExtentSet = std::bitset<8>;

struct Product {
  ExtentSet factors;       // None if they are not known.
  double hidden_bits = 0;  // The base-2 logarithm of a further factor that is no extent.
};

class BufferProducts {
 public:
  void learn(ChoiceSpan choices, std::span<const BufferLength> lengths);
  // The distinct products so far.
  std::vector<Product> all() const;

 private:
  struct Buffer {
    Key name;
    // An extent is a factor if it has divided the length in every case.
    ExtentSet divided;
    ExtentSet left_a_rest;
    double hidden_bits = 0;  // In the last case.

    ExtentSet factors() const { return divided & ~left_a_rest; }
  };

  std::vector<Buffer> buffers_;
};

}  // namespace warpfuzz::engine
