#include "device/memory/objects.hpp"

#include <sys/mman.h>

#include <array>
#include <cstdio>
#include <cstring>

#include "findings/sites.hpp"
#include "support/text.hpp"

namespace warpfuzz::device {
namespace {

// Reports can describe a freed object until this many more have been freed.
constexpr size_t kFreedSlotsKept = 16384;
// Lower, as each holds a mapping and Linux allows a process about 65,000.
constexpr size_t kFreedMappingsKept = 1024;
// The address space that older ones may keep, which is enough for a million small ones.
constexpr uint64_t kMostReservedBytes = uint64_t{1} << 41;
// An address this near to managed or pinned memory is taken to have come from it.
constexpr uint64_t kMargin = 1 << 20;

constexpr std::array kKindNames{"device buffer",     "managed buffer",  "pinned buffer",
                                "registered buffer", "device variable", "kernel arguments",
                                "shared variable",   "local variable"};

std::unique_ptr<Object> make_object(ObjectKind kind, uint64_t bytes, std::string_view name) {
  auto object = std::make_unique<Object>();
  object->kind = kind;
  object->bytes = bytes;
  object->name = name;
  if (kind < ObjectKind::kVariable) object->allocated_at = record_host_trace();
  return object;
}

}  // namespace

std::string describe(const Object& object) {
  if (object.freed && object.start == 0) return "a buffer that was freed long ago";
  const std::string size = "the " + std::to_string(object.bytes) + "-byte ";
  if (abi::slot_of(object.start) == abi::kDynamicSharedSlot) return size + "dynamic shared memory";
  std::string text =
      size + (object.role.empty() ? kKindNames[static_cast<size_t>(object.kind)] : object.role);
  if (object.name.empty()) return text;
  if (object.kind < ObjectKind::kVariable) return text + " \"" + object.name + '"';
  // A variable inside a function is named after that function's whole signature.
  const std::string name = demangle(object.name);
  const size_t inside = name.rfind(")::");
  return text + " \"" + (inside == std::string::npos ? name : name.substr(inside + 3)) + '"';
}

std::string label_of(const Object& object) {
  // A kernel cuts all its arrays from this one, so two faults in it have little in common.
  if (abi::slot_of(object.start) == abi::kDynamicSharedSlot) return {};
  std::string label = kKindNames[static_cast<size_t>(object.kind)];
  // The name of a variable in a function starts with the signature of one instance of it.
  const std::string name = demangle(object.name);
  if (!name.empty()) return label + " " + name.substr(name.rfind(':') + 1);
  for (const Frame& frame : symbolize(object.allocated_at)) {
    label += " " + frame.file + ":" + std::to_string(frame.line);
  }
  return label;
}

std::vector<Note> locate(const Object& object, uint64_t address, uint64_t bytes) {
  if (object.freed && object.start == 0) return {{hex(address) + " is in " + describe(object)}};
  const auto offset = static_cast<int64_t>(address - object.start);
  const auto size = static_cast<int64_t>(object.bytes);
  std::string text =
      hex(address) + " is at offset " + std::to_string(offset) + " of " + describe(object);
  if (offset < 0) {
    text += ", before its start";
  } else if (offset == size) {
    text += ", just past its end";
  } else if (offset > size) {
    text += ", " + std::to_string(offset - size) + " bytes after its end";
  } else if (!object.contains(address, bytes)) {
    text +=
        ", and the access runs " + std::to_string(offset + bytes - size) + " bytes past its end";
  }
  std::vector<Note> notes{{.text = text, .buffer = label_of(object)}};
  if (object.allocated_at[0] != 0) {
    notes.push_back({"allocated by thread T0 here:", symbolize(object.allocated_at)});
  }
  if (object.freed_at[0] != 0) notes.push_back({"freed here:", symbolize(object.freed_at)});
  return notes;
}

ObjectTable::ObjectTable(Sampling& sampling, Sink& sink)
    : sampling_(sampling),
      sink_(sink),
      entries_(Buffer::sparse(2 * abi::kSlots * sizeof(abi::ObjectEntry))),
      by_slot_(Buffer::sparse(abi::kSlots * sizeof(void*))),
      forgotten_(new Object{.freed = true}) {}

void ObjectTable::bind(uint64_t slot, Object* object) {
  Object*& bound = by_slot_.data<Object*>()[slot];
  if (bound != nullptr && bound->storage) bound->storage->publish_to(nullptr);
  bound = object;
  if (object == nullptr) return;
  abi::ObjectEntry& entry = entries_.data<abi::ObjectEntry>()[slot];
  entry.start = object->start = abi::slot_start(slot);
  if (object->storage) object->storage->publish_to(&entry);
}

uint64_t ObjectTable::reuse_oldest(std::deque<Retired>& retired) {
  const Retired oldest = retired.front();
  retired.pop_front();
  if (oldest.in_case == cases_started() && !std::exchange(has_noted_reuse_, true)) {
    std::fputs(
        "warpfuzz: note: the addresses of the oldest freed buffers are now used again, so a use of "
        "one after its free may be missed\n",
        stderr);
  }
  return oldest.place;
}

uint64_t ObjectTable::take_slot() {
  // The last slots stay empty, as small negative numbers point into them.
  const bool exhausted = next_slot_ == abi::kSlots - abi::kHostSlots;
  if (exhausted && spare_slots_.empty() && retired_slots_.empty()) {
    if (freed_slots_.empty()) {
      sink_.unsupported("more than " + std::to_string(heap_.size()) + " live allocations",
                        current_host_stack());
    }
    forget_oldest_slot();
  }
  if (!spare_slots_.empty()) {
    const uint64_t slot = spare_slots_.back();
    spare_slots_.pop_back();
    return slot;
  }
  // The slots of earlier cases are used first, which keeps the table small.
  const bool is_stale =
      !retired_slots_.empty() && retired_slots_.front().in_case != cases_started();
  return exhausted || is_stale ? reuse_oldest(retired_slots_) : next_slot_++;
}

void ObjectTable::forget_oldest_slot() {
  const uint64_t slot = freed_slots_.front();
  freed_slots_.pop_front();
  by_slot_.data<Object*>()[slot] = forgotten_.get();
  if (heap_.extract(slot).mapped()->kind == ObjectKind::kLocal) {
    spare_slots_.push_back(slot);
  } else {
    retired_slots_.push_back({slot, cases_started()});
  }
}

void ObjectTable::forget_oldest_mapping() {
  Buffer mapping = std::move(mapped_.extract(freed_mappings_.front()).mapped()->mapping);
  freed_mappings_.pop_front();
  const auto start = reinterpret_cast<uint64_t>(mapping.data());
  reserved_bytes_ += mapping.size();
  reserved_.emplace(start, std::move(mapping));
  retired_mappings_.push_back({start, cases_started()});
  while (!retired_mappings_.empty() && (reserved_bytes_ > kMostReservedBytes ||
                                        retired_mappings_.front().in_case != cases_started())) {
    reserved_bytes_ -= reserved_.extract(reuse_oldest(retired_mappings_)).mapped().size();
  }
}

Object& ObjectTable::create(ObjectKind kind, uint64_t bytes, std::string_view name) {
  const uint64_t slot = take_slot();
  std::unique_ptr<Object> object = make_object(kind, bytes, name);
  object->storage.emplace(sampling_, bytes);
  bind(slot, object.get());
  return *(heap_[slot] = std::move(object));
}

Object* ObjectTable::create_mapped(ObjectKind kind, uint64_t bytes, std::string_view name,
                                   void* external) {
  std::unique_ptr<Object> object = make_object(kind, bytes, name);
  if (external == nullptr) {
    object->mapping = Buffer::sparse(bytes + 2 * kMargin);
    external = object->mapping.data() + kMargin;
  }
  const uint64_t start = object->start = reinterpret_cast<uint64_t>(external);
  if (auto next = mapped_.lower_bound(start + std::max<uint64_t>(bytes, 1));
      next != mapped_.begin()) {
    const Object& before = *std::prev(next)->second;
    if (before.start == start || before.start + before.bytes > start) return nullptr;
  }
  object->storage.emplace(sampling_, bytes, static_cast<std::byte*>(external));
  return (mapped_[start] = std::move(object)).get();
}

Object* ObjectTable::find_mapped(uint64_t address) const {
  const auto near = [&](const Object& object) {
    const uint64_t margin = object.kind == ObjectKind::kRegistered ? 0 : kMargin;
    return address - (object.start - margin) < object.bytes + 2 * margin;
  };
  const auto next = mapped_.upper_bound(address);
  if (next != mapped_.begin() && near(*std::prev(next)->second))
    return std::prev(next)->second.get();
  if (next != mapped_.end() && near(*next->second)) return next->second.get();
  const auto after = reserved_.upper_bound(address);
  if (after == reserved_.begin()) return nullptr;
  const auto& [start, mapping] = *std::prev(after);
  return address - start < mapping.size() ? forgotten_.get() : nullptr;
}

void ObjectTable::destroy(Object& object) {
  if (object.kind == ObjectKind::kRegistered) {
    mapped_.erase(uint64_t{object.start});
    return;
  }
  object.freed = true;
  if (object.kind < ObjectKind::kVariable) object.freed_at = record_host_trace();
  object.storage->publish_to(nullptr);
  object.storage.reset();
  object.checked.reset();
  object.parts = {};
  object.pool.reset();
  if (object.mapping.size() == 0) {
    freed_slots_.push_back(abi::slot_of(object.start));
    if (freed_slots_.size() > kFreedSlotsKept) forget_oldest_slot();
    return;
  }
  // A fresh mapping drops the pages, and Linux merges it with its like on either side.
  if (mmap(object.mapping.data(), object.mapping.size(), PROT_NONE,
           MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == MAP_FAILED) {
    usage_error("cannot protect " + describe(object) + " after its free; raise vm.max_map_count");
  }
  freed_mappings_.push_back(object.start);
  if (freed_mappings_.size() > kFreedMappingsKept) forget_oldest_mapping();
}

std::vector<Object*> ObjectTable::live_objects() const {
  std::vector<Object*> live;
  for (const auto& [slot, object] : heap_) {
    if (!object->freed) live.push_back(object.get());
  }
  for (const auto& [start, object] : mapped_) {
    if (!object->freed) live.push_back(object.get());
  }
  return live;
}

}  // namespace warpfuzz::device
