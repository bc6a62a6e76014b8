#include "device/memory/checked_output.hpp"

#include <bit>
#include <cstring>
#include <vector>

namespace warpfuzz::device {

CheckedOutput::CheckedOutput(uint64_t bytes, Expectation expectation)
    : size_(bytes),
      expectation_(std::move(expectation)),
      rule_(std::make_shared<FillRule>(expectation_.rule)) {
  const uint64_t chunks = element_at(bytes) / kChunkElements + 1;
  bits_ = Buffer::zeros(chunks * kChunkBytes);
  counts_ = Buffer::zeros(chunks * sizeof(uint16_t));
  check_ = {&window_, expectation_.element_bytes, bits_.data<uint8_t>(), counts_.data<uint16_t>()};
}

uint64_t CheckedOutput::element_at(uint64_t offset) const {
  const uint64_t bytes = expectation_.element_bytes;
  return (bytes & (bytes - 1)) == 0 ? offset >> std::countr_zero(bytes) : offset / bytes;
}

bool CheckedOutput::has(uint64_t element) const {
  const uint16_t count = counts_.data<uint16_t>()[element / kChunkElements];
  if (count == 0 || count == kChunkElements) return count != 0;
  return (bits_.data<uint8_t>()[element / 8] >> element % 8 & 1) != 0;
}

void CheckedOutput::add(uint64_t element) {
  bits_.data<uint8_t>()[element / 8] |= 1U << element % 8;
  const uint64_t chunk = element / kChunkElements;
  if (++counts_.data<uint16_t>()[chunk] == kChunkElements) {
    bits_.clear(chunk * kChunkBytes, kChunkBytes);
  }
}

const std::byte* CheckedOutput::expected(uint64_t offset, uint64_t bytes) {
  if (const std::byte* found = window_.find(offset, bytes)) return found;
  if (offset % kFillPageBytes + bytes > kFillPageBytes) {
    expectation_.rule(offset, {across_pages_.data(), bytes});
    return across_pages_.data();
  }
  return window_.add(offset, bytes, {0, size_}, [&](uint64_t from, uint64_t count, std::byte* to) {
    expectation_.rule(from, {to, count});
  });
}

std::string CheckedOutput::describe_wrong(uint64_t offset, uint64_t bytes,
                                          const std::byte* data) const {
  const uint64_t size = expectation_.element_bytes;
  const uint64_t first = element_at(offset) * size;
  std::vector<std::byte> right(size);
  expectation_.rule(first, right);
  std::vector<std::byte> wrong = right;
  std::memcpy(wrong.data() + (offset - first), data, std::min(bytes, first + size - offset));
  return "element " + std::to_string(element_at(offset)) + " is written as " +
         expectation_.show(wrong.data()) + ", not " + expectation_.show(right.data());
}

// An element counts as written with its first byte, as a large one arrives in pieces.
std::optional<std::string> CheckedOutput::write(uint64_t offset, uint64_t bytes,
                                                const std::byte* data) {
  std::optional<std::string> problem;
  const std::byte* right = expected(offset, bytes);
  const auto at = static_cast<uint64_t>(std::mismatch(data, data + bytes, right).first - data);
  if (at != bytes) problem = describe_wrong(offset + at, bytes - at, data + at);
  const uint64_t size = expectation_.element_bytes;
  for (uint64_t element = element_at(offset + size - 1); element * size < offset + bytes;
       ++element) {
    if (!has(element)) {
      add(element);
    } else if (!problem) {
      problem = "element " + std::to_string(element) + " is written a second time";
    }
  }
  return problem;
}

uint64_t CheckedOutput::end_of_run(uint64_t offset, uint64_t limit) const {
  const uint64_t size = expectation_.element_bytes;
  uint64_t element = element_at(offset);
  const bool written = has(element);
  while (element * size < limit && has(element) == written) {
    const uint16_t count = counts_.data<uint16_t>()[element / kChunkElements];
    const bool uniform = count == 0 || count == kChunkElements;
    element += uniform ? kChunkElements - element % kChunkElements : 1;
  }
  return std::min(element * size, limit);
}

}  // namespace warpfuzz::device
