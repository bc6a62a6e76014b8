#include "device/memory.hpp"

#include <cstring>
#include <utility>
#include <vector>

#include "device/checks/bounds.hpp"
#include "device/execution/source.hpp"
#include "device/host_fault.hpp"
#include "device/memory/objects.hpp"
#include "device/modules.hpp"

namespace warpfuzz::device {
namespace {

uint64_t allocated_bytes = 0;

uint64_t address_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

// A checked range: in an object, or in ordinary host memory if `storage` is null.
struct Range {
  Storage* storage;
  uint64_t offset;
};

std::optional<Range> check_range(const void* pointer, size_t bytes, std::string_view verb) {
  const uint64_t address = address_of(pointer);
  Object* object = objects().find(address);
  // Registering part of a host buffer does not stop the host from using the rest.
  const bool plain_host = object == nullptr
                              ? abi::slot_of(address) < abi::kHostSlots && address >= kNullPageBytes
                              : object->kind == ObjectKind::kRegistered;
  if (plain_host) return Range{nullptr, 0};
  if (object != nullptr && object->storage && object->contains(address, bytes)) {
    return Range{&*object->storage, address - object->start};
  }
  Finding finding = bad_access(object, address, bytes);
  finding.headline = std::string(verb) + " of size " + std::to_string(bytes) + " at " +
                     hex(address) + " by the host";
  finding.stack = current_host_stack();
  report(std::move(finding));
  return std::nullopt;
}

void copy_between_objects(const Range& to, const Range& from, size_t bytes) {
  struct Part {
    uint64_t begin;
    uint64_t end;
    Content content;
  };
  std::vector<Part> parts;
  from.storage->describe(from.offset, bytes,
                         [&](uint64_t begin, uint64_t end, const Content& content) {
                           parts.push_back({begin, end, content});
                         });
  if (to.storage == from.storage && to.offset > from.offset) std::ranges::reverse(parts);
  for (auto& [begin, end, content] : parts) {
    const uint64_t target = begin - from.offset + to.offset;
    content.shift += from.offset - to.offset;
    if (content.kind == Content::Kind::kInPlace) {
      to.storage->write(target, end - begin, from.storage->data() + begin);
    } else {
      to.storage->assign(target, end - begin, content);
    }
  }
}

bool is_allocation(const Object& object) { return object.kind <= ObjectKind::kPinned; }

void destroy_allocation(Object& object) {
  if (object.kind == ObjectKind::kDevice) allocated_bytes -= object.bytes;
  objects().destroy(object);
}

}  // namespace

void* allocate(size_t bytes, MemoryKind kind, std::string_view name) {
  const auto lock = lock_gpu();
  watch_host_faults();
  const uint64_t capacity = current_target().memory_bytes;
  if (kind != MemoryKind::kDevice) {
    if (bytes > capacity) return nullptr;
    const ObjectKind mapped =
        kind == MemoryKind::kManaged ? ObjectKind::kManaged : ObjectKind::kPinned;
    return reinterpret_cast<void*>(objects().create_mapped(mapped, bytes, name, nullptr)->start);
  }
  if (bytes > capacity - allocated_bytes) return nullptr;
  allocated_bytes += bytes;
  return reinterpret_cast<void*>(objects().create(ObjectKind::kDevice, bytes, name).start);
}

bool release(void* pointer) {
  if (pointer == nullptr) return true;
  const auto lock = lock_gpu();
  const uint64_t address = address_of(pointer);
  Object* object = objects().find(address);
  if (object != nullptr && is_allocation(*object) && !object->freed && object->start == address) {
    destroy_allocation(*object);
    return true;
  }
  const bool twice = object != nullptr && object->freed;
  Finding finding{twice ? FindingKind::kUseAfterFree : FindingKind::kInvalidPointer, address};
  finding.headline =
      "FREE of " + hex(address) +
      (twice ? ", which is already free" : ", which is not the start of an allocation");
  finding.stack = current_host_stack();
  if (object != nullptr) finding.notes = locate(*object, address, 0);
  report(std::move(finding));
  return false;
}

void release_all() {
  const auto lock = lock_gpu();
  for (Object* object : objects().live_objects()) {
    if (object->kind < ObjectKind::kVariable) destroy_allocation(*object);
  }
}

size_t bytes_allocated() {
  const auto lock = lock_gpu();
  return allocated_bytes;
}

bool register_host_memory(void* pointer, size_t bytes) {
  const auto lock = lock_gpu();
  if (pointer == nullptr || abi::slot_of(address_of(pointer)) >= abi::kHostSlots) return false;
  return objects().create_mapped(ObjectKind::kRegistered, bytes, {}, pointer) != nullptr;
}

bool unregister_host_memory(void* pointer) {
  const auto lock = lock_gpu();
  Object* object = objects().find(address_of(pointer));
  if (object == nullptr || object->kind != ObjectKind::kRegistered) return false;
  if (object->start != address_of(pointer)) return false;
  objects().destroy(*object);
  return true;
}

bool copy(void* to, const void* from, size_t bytes) {
  if (bytes == 0) return true;
  const auto lock = lock_gpu();
  const std::optional<Range> source = check_range(from, bytes, "READ");
  const std::optional<Range> target = check_range(to, bytes, "WRITE");
  if (!source || !target) return false;
  if (source->storage != nullptr && target->storage != nullptr) {
    copy_between_objects(*target, *source, bytes);
  } else if (source->storage != nullptr) {
    source->storage->read(source->offset, bytes, static_cast<std::byte*>(to));
  } else if (target->storage != nullptr) {
    target->storage->write(target->offset, bytes, static_cast<const std::byte*>(from));
  } else {
    std::memmove(to, from, bytes);
  }
  return true;
}

bool set(void* to, uint8_t value, size_t bytes) {
  if (bytes == 0) return true;
  const auto lock = lock_gpu();
  const std::optional<Range> target = check_range(to, bytes, "WRITE");
  if (!target) return false;
  if (target->storage == nullptr) {
    std::memset(to, value, bytes);
  } else {
    target->storage->assign(target->offset, bytes, {Content::Kind::kByte, value});
  }
  return true;
}

std::optional<ObjectInfo> object_of(const void* pointer) {
  const auto lock = lock_gpu();
  const Object* object = objects().find(address_of(pointer));
  if (object == nullptr) return std::nullopt;
  MemoryKind kind = MemoryKind::kDevice;
  if (object->kind == ObjectKind::kManaged) kind = MemoryKind::kManaged;
  if (object->kind == ObjectKind::kPinned || object->kind == ObjectKind::kRegistered) {
    kind = MemoryKind::kPinned;
  }
  return ObjectInfo{kind, reinterpret_cast<void*>(object->start), object->bytes, object->freed,
                    describe(*object)};
}

void fill(void* allocation, FillRule rule) {
  const auto lock = lock_gpu();
  const std::optional<Range> range = check_range(allocation, 0, "WRITE");
  if (!range || range->storage == nullptr) return;
  const uint64_t bytes = range->storage->size();
  range->storage->assign(
      0, bytes, {Content::Kind::kRule, 0, std::make_shared<FillRule>(std::move(rule)), bytes});
}

std::optional<size_t> first_unwritten(const void* pointer, size_t bytes) {
  if (bytes == 0) return std::nullopt;
  const auto lock = lock_gpu();
  const std::optional<Range> range = check_range(pointer, bytes, "READ");
  if (!range || range->storage == nullptr) return std::nullopt;
  std::optional<size_t> first;
  range->storage->describe(range->offset, bytes,
                           [&](uint64_t begin, uint64_t, const Content& content) {
                             if (!first && content.kind == Content::Kind::kUnwritten)
                               first = begin - range->offset;
                           });
  return first;
}

void set_guarded(void* pointer, size_t bytes, bool guarded) {
  if (bytes == 0) return;
  const auto lock = lock_gpu();
  const std::optional<Range> range = check_range(pointer, bytes, "WRITE");
  if (range && range->storage != nullptr)
    range->storage->set_guarded(range->offset, bytes, guarded);
}

}  // namespace warpfuzz::device
