#include "device/checks/parts.hpp"

#include <algorithm>

#include "device/execution/source.hpp"

namespace warpfuzz::device {
namespace {

// Null for a place between parts.
const Part* part_at(const Object& object, uint64_t offset) {
  const auto next = std::ranges::upper_bound(object.parts, offset, {}, &Part::begin);
  return next != object.parts.begin() && offset < std::prev(next)->end ? &*std::prev(next)
                                                                       : nullptr;
}

// Whether the launch has an argument that points at `address`, or else at any later part.
bool is_passed(const Launch& launch, const Object& object, uint64_t address) {
  bool passed = false;
  bool carved_by_host = address != object.start;
  for (uint64_t at = 0; at + sizeof(uint64_t) <= launch.kernel.argument_bytes; at += sizeof at) {
    const uint64_t value = launch.argument_at(at);
    passed |= value == address;
    carved_by_host |= value != object.start && object.contains(value, 1);
  }
  return passed && carved_by_host;
}

// A pointer that the host carved out names its part. Where the kernel does the carving, each access
// in its source keeps to the part that it first touched.
const Part* own_part(const Request& request, const Object& object) {
  Launch& launch = *request.at.block.launch;
  const auto [entry, is_new] = launch.parts_used.try_emplace(
      {request.at.site, object.start, is_passed(launch, object, request.base) ? request.base : 0});
  if (entry->second == nullptr) {
    const uint64_t pointer = std::get<2>(entry->first);
    entry->second = part_at(object, (pointer != 0 ? pointer : request.address) - object.start);
  }
  return entry->second;
}

std::string name_of(const Part& part) {
  return "the " + std::to_string(part.end - part.begin) + "-byte part \"" + part.name + '"';
}

}  // namespace

bool check_part(const Request& request, const Object& object) {
  const Part* own = own_part(request, object);
  const uint64_t offset = request.address - object.start;
  if (own == nullptr || (offset >= own->begin && offset + request.bytes <= own->end)) return true;
  request.at.raise(FindingKind::kDeviceBufferOverflow, [&] {
    Finding finding{{}, request.address, request.headline()};
    const Part* other = part_at(object, offset < own->begin ? offset : offset + request.bytes - 1);
    finding.notes = locate(object, request.address, request.bytes);
    finding.notes.insert(
        finding.notes.begin(),
        {"The access is at offset " + std::to_string(static_cast<int64_t>(offset - own->begin)) +
         " of " + name_of(*own) + ", and runs into " +
         (other != nullptr ? name_of(*other) : "the space between parts")});
    return finding;
  });
  return false;
}

}  // namespace warpfuzz::device
