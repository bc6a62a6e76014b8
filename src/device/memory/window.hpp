// A small cache of bytes that are computed on demand.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "device/memory.hpp"
#include "device/memory/buffer.hpp"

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
    const Page& page = pages_[offset / kPage % kPages];
    const bool holds = offset >= page.begin && offset < page.end && bytes <= page.end - offset;
    return holds ? place_of(offset) : nullptr;
  }

  // Takes in a range within one page, through produce(offset, bytes, to). At the second visit to a
  // page it takes all of that which lies in `bounds`; scattered reads would waste the rest.
  template <class Produce>
  const std::byte* add(uint64_t offset, uint64_t bytes, ByteRange bounds, Produce produce) {
    Page& page = pages_[offset / kPage % kPages];
    const uint64_t start = offset / kPage * kPage;
    if (page.end != 0 && page.begin / kPage * kPage == start) {
      page = {std::max(start, bounds.begin), std::min(start + kPage, bounds.end)};
    } else {
      page = {offset, offset + bytes};
    }
    produce(page.begin, page.end - page.begin, place_of(page.begin));
    return place_of(offset);
  }

  void clear() { pages_ = {}; }
  void clear_page_of(uint64_t offset) { pages_[offset / kPage % kPages] = {}; }

 private:
  using Page = ByteRange;
  static constexpr uint64_t kPage = kFillPageBytes;
  // Enough for the tile of a block whose threads each stride through it.
  static constexpr uint64_t kPages = 64;

  std::byte* place_of(uint64_t offset) const { return bytes_.data() + offset % (kPages * kPage); }

  std::array<Page, kPages> pages_{};
  Buffer bytes_ = Buffer::recycled(kPages * kPage);
};

}  // namespace warpfuzz::device
