#include "device/checks/races.hpp"

#include "device/execution/source.hpp"

namespace warpfuzz::device {
namespace {

History& history_for(const Block& block, bool shared) {
  return shared ? block.launch->detector.shared : block.launch->detector.global;
}

Finding describe_race(const Request& request, const Object& object, const PastAccess& other) {
  const Block& block = request.at.block;
  const uint64_t other_block = block.order.timeline().block_of(other.stamp);
  const std::string text = std::string("Previous ") + (is_write(other.kind) ? "write" : "read") +
                           " of size " + std::to_string(1U << object.storage->granule_log()) +
                           (is_atomic(other.kind) ? " (atomic)" : "") + " by " +
                           thread_name(*block.launch, other_block, thread_of(other.stamp)) + ':';
  Finding finding{{}, request.address, request.headline()};
  finding.notes = {{text, stack_of(*block.kernel().module, other.stamp & abi::kSiteMask), true}};
  for (Note& note : locate(object, request.address, request.bytes)) {
    finding.notes.push_back(std::move(note));
  }
  return finding;
}

}  // namespace

AccessKind kind_of_access(abi::Access access, const Object& object) {
  const bool writes = (access & abi::kWrite) != 0;
  const bool atomic = (access & abi::kAtomic) != 0 ||
                      ((access & abi::kVolatile) != 0 && object.is_global()) ||
                      (access & abi::kStartsSwap) != 0;
  if (!atomic) return writes ? AccessKind::kWrite : AccessKind::kRead;
  if ((access & abi::kBlockScope) != 0) {
    return writes ? AccessKind::kBlockAtomicWrite : AccessKind::kBlockAtomicRead;
  }
  return writes ? AccessKind::kAtomicWrite : AccessKind::kAtomicRead;
}

void check_race(const Request& request, const Object& object, abi::Cell& cell, AccessKind kind,
                bool same_value) {
  Block& block = request.at.block;
  const bool shared = object.kind == ObjectKind::kShared;
  const abi::Stamp stamp =
      block.now | abi::Stamp{request.at.thread} << abi::kThreadShift | request.at.site;
  const std::optional<PastAccess> other =
      history_for(block, shared)
          .record(block.order, block, cell, {stamp, kind}, same_value && !options().strict);
  if (!other) return;
  request.at.raise(
      shared ? FindingKind::kSharedRace : FindingKind::kGlobalRace,
      [&] { return describe_race(request, object, *other); }, other->stamp & abi::kSiteMask);
}

}  // namespace warpfuzz::device

using namespace warpfuzz;
using namespace warpfuzz::device;

void __wf_add_reader(abi::Block* block, abi::Cell* cell, abi::Stamp read, bool shared) {
  history_for(block_of(block), shared)
      .append(block_of(block).order, *block, *cell, {read, AccessKind::kRead});
}

void __wf_fence(abi::Block* block, uint32_t thread, bool block_scope) {
  block_of(block).order.fence(thread, block_scope);
}
