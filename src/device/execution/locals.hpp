// Loads and stores in a kernel's own local variables, which keep a taint for each word.
#pragma once

#include <algorithm>
#include <cstring>

#include "abi/block.hpp"

namespace warpfuzz::device {

inline abi::Loaded load_local(const abi::Block& block, uint64_t position, uint64_t bytes) {
  abi::Loaded loaded{};
  std::memcpy(&loaded.value, block.locals + position, bytes);
  for (uint64_t at = position, count = 0; at < position + bytes; at += count) {
    count = std::min(4 - at % 4, position + bytes - at);
    loaded.taint = abi::merge_taints(
        loaded.taint, abi::move_taint(block.local_taints[at / 4], at % 4, count, at - position));
  }
  return loaded;
}

inline void store_local(abi::Block& block, uint64_t position, uint64_t bytes,
                        const abi::Loaded& stored) {
  std::memcpy(block.locals + position, &stored.value, bytes);
  for (uint64_t at = position, count = 0; at < position + bytes; at += count) {
    count = std::min(4 - at % 4, position + bytes - at);
    abi::Taint& word = block.local_taints[at / 4];
    word = abi::merge_taints(abi::move_taint(stored.taint, at - position, count, at % 4),
                             word & ~(abi::byte_mask(count) << at % 4));
  }
}

}  // namespace warpfuzz::device
