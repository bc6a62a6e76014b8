// An output that is compared with a rule as it is written, and keeps one bit for each element.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "device/memory.hpp"
#include "device/memory/buffer.hpp"
#include "device/memory/window.hpp"

namespace warpfuzz::device {

class CheckedOutput {
 public:
  CheckedOutput(uint64_t bytes, Expectation expectation);

  // Takes a write of at most a page. Returns what is wrong with it, if anything.
  std::optional<std::string> write(uint64_t offset, uint64_t bytes, const std::byte* data);
  // The same for the usual case alone: one whole element, new, and as the window has it.
  bool write_if_plainly_right(uint64_t offset, uint64_t bytes, uint64_t value);
  // What the rule gives for at most a page.
  const std::byte* expected(uint64_t offset, uint64_t bytes);
  const std::shared_ptr<const FillRule>& rule() const { return rule_; }
  bool is_written(uint64_t offset) const { return has(element_at(offset)); }
  // Where the run of written, or of unwritten, elements that `offset` lies in ends.
  uint64_t end_of_run(uint64_t offset, uint64_t limit) const;

  // A sampled launch may have left out the writes that are missing.
  bool is_partial = false;

 private:
  static constexpr uint64_t kChunkBytes = 4096;
  static constexpr uint64_t kChunkElements = 8 * kChunkBytes;

  uint64_t element_at(uint64_t offset) const;
  bool has(uint64_t element) const;
  void add(uint64_t element);
  std::string describe_wrong(uint64_t offset, uint64_t bytes, const std::byte* data) const;

  uint64_t size_;
  Expectation expectation_;
  std::shared_ptr<const FillRule> rule_;
  Window window_;
  std::array<std::byte, kFillPageBytes> across_pages_;
  // The bits of a chunk are freed once they are all set, so an orderly writer needs few.
  Buffer bits_;
  Buffer counts_;
};

inline uint64_t CheckedOutput::element_at(uint64_t offset) const {
  const uint64_t bytes = expectation_.element_bytes;
  return (bytes & (bytes - 1)) == 0 ? offset >> std::countr_zero(bytes) : offset / bytes;
}

inline bool CheckedOutput::has(uint64_t element) const {
  const uint16_t count = counts_.data<uint16_t>()[element / kChunkElements];
  if (count == 0 || count == kChunkElements) return count != 0;
  return (bits_.data<uint8_t>()[element / 8] >> element % 8 & 1) != 0;
}

inline void CheckedOutput::add(uint64_t element) {
  bits_.data<uint8_t>()[element / 8] |= 1U << element % 8;
  const uint64_t chunk = element / kChunkElements;
  if (++counts_.data<uint16_t>()[chunk] == kChunkElements) {
    bits_.clear(chunk * kChunkBytes, kChunkBytes);
  }
}

inline bool CheckedOutput::write_if_plainly_right(uint64_t offset, uint64_t bytes, uint64_t value) {
  const std::byte* right = window_.find(offset, bytes);
  if (right == nullptr || bytes != expectation_.element_bytes) return false;
  const uint64_t element = element_at(offset);
  if (element * bytes != offset || read_piece(right, bytes) != value || has(element)) return false;
  add(element);
  return true;
}

}  // namespace warpfuzz::device
