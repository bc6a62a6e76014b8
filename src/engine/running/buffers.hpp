// The device buffers and guarded host arrays of the running case.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/cases/chooser.hpp"
#include "engine/running/gpu.hpp"

namespace warpfuzz::engine {

// A vector of these can hold elements of any type.
struct alignas(64) AlignedBytes {
  std::byte bytes[64];
};

// Makes the elements of a buffer through the property's own domain or function.
class ElementMaker {
 public:
  ElementMaker(const detail::Contents& contents, size_t element_bytes)
      : contents_(contents), element_bytes_(element_bytes) {}
  ElementMaker(const ElementMaker&) = delete;
  ElementMaker& operator=(const ElementMaker&) = delete;
  ~ElementMaker();

  void draw(detail::Chooser& chooser, std::string_view name);
  // Null unless the elements are drawn.
  const DrawnData* data() const { return data_ ? &*data_ : nullptr; }
  void make(size_t first, size_t count, void* elements) const;
  // The same for a run of bytes, which may start and end inside elements.
  void make_bytes(size_t offset, std::span<std::byte> bytes) const;

 private:
  detail::Contents contents_;
  size_t element_bytes_;
  std::optional<DrawnData> data_;
};

struct DeviceBuffer {
  // Elements that must be written, and where the property said so.
  struct Expected {
    size_t first;
    size_t end;
    Place place;
  };

  std::byte* start;
  std::string name;
  size_t count;
  detail::Element element;
  std::vector<Expected> expected;
  // What a checked output must hold in the end, on a GPU that cannot check each write.
  std::optional<Expectation> to_compare{};

  std::byte* at(size_t index) const { return start + index * element.bytes; }
};

struct BufferLength {
  Key name;
  uint64_t elements;
};

struct Unwritten {
  size_t index;
  Place place;
};

class Buffers {
 public:
  explicit Buffers(Gpu& gpu) : gpu_(gpu) {}

  // Both return null if there is no room.
  DeviceBuffer* add_device(std::string_view name, size_t count, detail::Element element);
  void* add_host(const void* contents, size_t bytes);
  // Null unless `start` is that of a buffer of this case.
  DeviceBuffer* find(const void* start);
  std::vector<DeviceBuffer>& device_buffers() { return device_; }
  // The first element in [first, end) that is expected to be written and is not.
  std::optional<Unwritten> first_unwritten(const DeviceBuffer& buffer, size_t first,
                                           size_t end) const;
  // Whether no sampled launch has left any of these elements unknown.
  bool is_known(const DeviceBuffer& buffer, size_t first, size_t count) const;
  // Says which element of a buffer is the first to differ from its `to_compare`, if any does.
  std::optional<std::string> first_difference(const DeviceBuffer& buffer) const;
  void release_all();

 private:
  struct HostBlock {
    void* start;
    size_t mapped_bytes;  // Zero if it came from malloc.
  };

  Gpu& gpu_;
  std::vector<DeviceBuffer> device_;
  std::vector<HostBlock> host_;
};

}  // namespace warpfuzz::engine
