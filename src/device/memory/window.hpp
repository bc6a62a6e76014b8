// A small cache of bytes that are computed on demand.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "device/memory.hpp"

namespace warpfuzz::device {

// Up to eight bytes, without a call of memcpy for the usual sizes.
inline uint64_t read_piece(const std::byte* data, uint64_t bytes) {
  uint64_t value = 0;
  switch (bytes) {
    case 1: std::memcpy(&value, data, 1); break;
    case 2: std::memcpy(&value, data, 2); break;
    case 4: std::memcpy(&value, data, 4); break;
    case 8: std::memcpy(&value, data, 8); break;
    default: std::memcpy(&value, data, bytes);
  }
  return value;
}

class Window {
 public:
  // Null unless it holds the whole range.
  const std::byte* find(uint64_t offset, uint64_t bytes) const {
    return offset >= begin_ && offset < end_ && bytes <= end_ - offset
               ? bytes_.data() + (offset - begin_)
               : nullptr;
  }

  // Moves to a range of at most a page, through produce(offset, bytes, to). It reaches further, up
  // to `limit`, the longer the reads have been in sequence: scattered ones would waste the rest.
  template <class Produce>
  const std::byte* move_to(uint64_t offset, uint64_t bytes, uint64_t limit, Produce produce) {
    constexpr uint64_t kGrowth = 8;
    const uint64_t ahead = offset == end_ ? kGrowth * (end_ - begin_) : 0;
    begin_ = offset;
    end_ = offset + std::max(bytes, std::min({ahead, limit - offset, uint64_t{kFillPageBytes}}));
    produce(begin_, end_ - begin_, bytes_.data());
    return bytes_.data();
  }

  void clear() { begin_ = end_ = 0; }

 private:
  uint64_t begin_ = 0;
  uint64_t end_ = 0;
  alignas(16) std::array<std::byte, kFillPageBytes> bytes_;
};

}  // namespace warpfuzz::device
