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

template <class T>
uint64_t read_as(const std::byte* data) {
  T value;
  std::memcpy(&value, data, sizeof value);
  return value;
}

// 1, 2, 4 or 8 bytes. A copy of variable length would cost a call, and a stall to read it back.
inline uint64_t read_piece(const std::byte* data, uint64_t bytes) {
  if (bytes == 4) return read_as<uint32_t>(data);
  if (bytes == 8) return read_as<uint64_t>(data);
  return bytes == 2 ? read_as<uint16_t>(data) : read_as<uint8_t>(data);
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
