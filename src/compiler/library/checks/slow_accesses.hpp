// The second try at a load or a store, out of line. A whole run over a huge input or a checked
// output spends its time here, and all else goes on to the virtual GPU.
#pragma once

#include "abi/block.hpp"
#include "compiler/library/checks/slow_path.hpp"

namespace warpfuzz::abi {

template <class T>
WARPFUZZ_SLOW_PATH static Loaded load_in_full(Block* block, uint32_t thread, Access access,
                                              uint64_t base, uint64_t address) {
  return __wf_load(block, thread, access, base, address, sizeof(T));
}

template <class T>
WARPFUZZ_SLOW_PATH static void store_in_full(Block* block, uint32_t thread, Access access,
                                             uint64_t base, uint64_t address, uint64_t value,
                                             Taint taint) {
  __wf_store(block, thread, access, base, address, sizeof(T), value, taint);
}

template <class T>
[[gnu::always_inline]] static inline bool read_window(const Window& window, uint64_t offset,
                                                      Access access, T& value) {
  const std::byte* place = window.find(offset, sizeof(T));
  if (place == nullptr || offset % alignment_of(access) != 0) return false;
  __builtin_memcpy(&value, place, sizeof(T));
  return true;
}

template <class T>
WARPFUZZ_SLOW_PATH static Loaded load_slowly(Block* block, uint32_t thread, Access access,
                                             uint64_t base, uint64_t address) {
  const ObjectEntry& entry = block->objects[slot_of(base)];
  T value;
  if (entry.window != nullptr && read_window(*entry.window, address - entry.start, access, value))
    return {value, 0};
  return load_in_full<T>(block, thread, access, base, address);
}

// Takes only a whole element that is new and right, and is not the last of its chunk.
template <class T>
[[gnu::always_inline]] static inline bool write_checked(const WriteCheck& check, uint64_t offset,
                                                        Access access, T value) {
  T right;
  if (check.element_bytes != sizeof(T) || offset % sizeof(T) != 0 ||
      !read_window(*check.expected, offset, access, right) || right != value) {
    return false;
  }
  const uint64_t element = offset / sizeof(T);
  uint16_t& count = check.counts[element / WriteCheck::kChunkElements];
  uint8_t& bits = check.written[element / 8];
  if (count >= WriteCheck::kChunkElements - 1 || (bits >> element % 8 & 1) != 0) return false;
  bits |= 1U << element % 8;
  ++count;
  return true;
}

template <class T>
WARPFUZZ_SLOW_PATH static void store_slowly(Block* block, uint32_t thread, Access access,
                                            uint64_t base, uint64_t address, uint64_t value,
                                            Taint taint) {
  const ObjectEntry& entry = block->objects[slot_of(base)];
  if (entry.write_check != nullptr && !is_tainted(taint) &&
      write_checked<T>(*entry.write_check, address - entry.start, access, value)) {
    return;
  }
  store_in_full<T>(block, thread, access, base, address, value, taint);
}

}  // namespace warpfuzz::abi
