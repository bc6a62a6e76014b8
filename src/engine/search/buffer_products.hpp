// Learns which extents each buffer's length is a product of. An index overflows where one buffer
// is huge, and few of the sets of extents that chance would pick make one so.
#pragma once

#include <array>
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

  bool operator==(const Product&) const = default;
};

class BufferProducts {
 public:
  void learn(ChoiceSpan choices, std::span<const BufferLength> lengths);
  // The distinct products so far.
  std::vector<Product> all() const;

 private:
  using Extents = std::array<uint64_t, ExtentSet().size()>;

  struct Buffer {
    Key name;
    // For each extent, by how much it has divided the length more often than chance would have it.
    // A layout with padding makes a true factor leave a remainder in some cases.
    std::array<double, ExtentSet().size()> evidence{};
    Product product;

    void learn(const Extents& extents, uint64_t length);
  };

  std::vector<Buffer> buffers_;
};

}  // namespace warpfuzz::engine
