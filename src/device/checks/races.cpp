#include "device/checks/races.hpp"

#include "findings/sites.hpp"

namespace warpfuzz::device {
namespace {

using abi::AccessFacts;

// The blocks of a cluster have the same addresses for different words.
uint64_t flag_address(const Access& event) {
  const auto& [request, object, keeps_value] = event;
  if (object.is_global() || request.at.block.owns_shared_memory()) return request.address;
  return reinterpret_cast<uint64_t>(object.storage->data()) + (request.address - object.start);
}

uint32_t site_of(const PastAccess& access) { return access.stamp & abi::kSiteMask; }

// Otherwise a volatile access counts as plain, and its races are excused only on a polled word.
bool trusts_volatile(const Access& event) {
  return event.object.is_global() && !event.request.at.block.gpu.options.strict;
}

// Barriers of a loop stand between the two sides in the source, so they are of different trips.
std::optional<Note> describe_trips(const ThreadAt& at, const PastAccess& other) {
  const BlockState& block = at.block;
  const AccessFacts& own = block.facts_of(at.site);
  const AccessFacts& others = block.facts_of(site_of(other));
  const bool for_warp = (own.flags & AccessFacts::kWarpSyncs) != 0;
  if (own.loop == 0 || own.loop != others.loop || own.barriers_before == others.barriers_before ||
      !block.order.is_own_block(other.stamp) ||
      (for_warp && (thread_of(other.stamp) ^ at.thread) >= block.lanes()))
    return std::nullopt;
  const uint32_t later = own.barriers_before < others.barriers_before ? at.site : site_of(other);
  return Note{std::string("The two are in different trips of a loop: the ") +
              (later == at.site ? "first" : "previous") +
              " access above belongs to the next round. No " +
              (for_warp ? "warp sync" : "barrier") +
              " stands between the end of one trip and the start of the next."};
}

Finding describe_race(const Request& request, const Object& object, const PastAccess& other) {
  const BlockState& block = request.at.block;
  const uint64_t other_block = block.order.timeline().block_of(other.stamp);
  const uint32_t bytes =
      std::max(block.facts_of(site_of(other)).bytes, 1U << object.storage->granule_log());
  const std::vector<abi::Wait>& waits = block.launch->waits;
  // The size of such a copy is not kept.
  const bool is_asynchronous = !waits.empty() && waits[site_of(other)] != abi::Wait::kNone;
  const std::string text = std::string("Previous ") + (is_write(other.kind) ? "write" : "read") +
                           (is_asynchronous ? "" : " of size " + std::to_string(bytes)) +
                           (!is_atomic(other.kind)                       ? ""
                            : other.kind >= AccessKind::kBlockAtomicRead ? " (atomic in its block)"
                                                                         : " (atomic)") +
                           " by " +
                           thread_name(*block.launch, other_block, thread_of(other.stamp)) + ':';
  Finding finding{{}, request.address, request.headline()};
  finding.notes = {{text, stack_of(*block.kernel().module, site_of(other)), true}};
  if (is_asynchronous) {
    finding.notes.push_back(
        missing_wait(waits[site_of(other)], thread_of(other.stamp) != request.at.thread));
  } else if (std::optional<Note> trips = describe_trips(request.at, other)) {
    finding.notes.push_back(std::move(*trips));
  }
  for (Note& note : locate(object, request.address, request.bytes)) {
    finding.notes.push_back(std::move(note));
  }
  return finding;
}

// Whether the race is one only because a volatile access has counted as plain.
bool is_between_volatiles(const Request& request, AccessKind kind, const PastAccess& other) {
  const bool other_is_volatile =
      (request.at.block.facts_of(site_of(other)).flags & AccessFacts::kIsVolatile) != 0;
  return (!is_atomic(kind) || !is_atomic(other.kind)) &&
         (is_atomic(kind) || (request.access & abi::kVolatile) != 0) &&
         (is_atomic(other.kind) || other_is_volatile);
}

AccessKind kind_of_access(const Access& event) {
  const abi::Access access = event.request.access;
  const bool writes = (access & abi::kWrite) != 0;
  const bool atomic = (access & (abi::kAtomic | abi::kStartsSwap)) != 0 ||
                      ((access & abi::kVolatile) != 0 && trusts_volatile(event));
  if (!atomic) return writes ? AccessKind::kWrite : AccessKind::kRead;
  if ((access & abi::kBlockScope) != 0) {
    return writes ? AccessKind::kBlockAtomicWrite : AccessKind::kBlockAtomicRead;
  }
  return writes ? AccessKind::kAtomicWrite : AccessKind::kAtomicRead;
}

}  // namespace

Note missing_wait(abi::Wait wait, bool is_of_other_thread) {
  constexpr std::array kWaits{"", "cp.async.wait_group, or the wait at an mbarrier,",
                              "cp.async.bulk.wait_group", "wgmma.wait_group",
                              "wait at the mbarrier"};
  std::string text =
      std::string("The previous access is asynchronous. It is issued there, and lasts until the ") +
      kWaits[static_cast<size_t>(wait)] +
      " that covers it. No such wait is ordered before this access.";
  // Often the wait is there, and one of these is the reason why it does not count.
  text += wait == abi::Wait::kBarrierPhase
              ? " A phase covers a copy only if expect_tx has counted all of its bytes."
              : " A wait_group covers only what a commit_group has closed before it.";
  if (is_of_other_thread && (wait == abi::Wait::kCopyGroup || wait == abi::Wait::kBulkGroup))
    text += " This copy is another thread's, so a barrier must come after that thread's wait.";
  return {text};
}

void Races::on(const Access& event) {
  const auto& [request, object, keeps_value] = event;
  const AccessKind kind = kind_of_access(event);
  // The write that follows stands in for the read of an update.
  if (is_write(kind) || (request.access & abi::kUpdate) == 0) {
    const uint64_t offset = request.address - object.start;
    abi::Cell* const end = object.storage->cell_at(offset + request.bytes);
    for (abi::Cell* cell = object.storage->cell_at(offset); cell != end; ++cell)
      check_cell(event, *cell, kind);
  }
  if ((request.access & (abi::kAtomic | abi::kVolatile)) == 0) return;
  if (!is_write(kind)) return read_flag(event, kind);
  BlockState& block = request.at.block;
  block.order.write_flag(request.at.thread, flag_address(event),
                         !object.is_global() && block.owns_shared_memory(),
                         block.gpu.options.strict);
}

void Races::on(const LaunchEnd& end) {
  if (end.launch.gpu.timeline.exhausted())
    end.launch.unjudged = "it has over 2^28 blocks, barriers and collectives";
}

void Races::read_flag(const Access& event, AccessKind kind) {
  const Request& request = event.request;
  BlockState& block = request.at.block;
  const bool polls = (block.facts_of(request.at.site).flags & AccessFacts::kPolls) != 0;
  if (polls && !trusts_volatile(event)) {
    flags_.insert({request.address / 4, (request.address + request.bytes - 1) / 4});
  }
  // An update whose result is dropped may have been the first, so it tells its thread nothing. With
  // `strict` it may still be what acquires after an earlier read.
  if ((request.access & (abi::kUpdate | abi::kObserves)) == abi::kUpdate) {
    if (block.gpu.options.strict && (request.access & abi::kAcquires) != 0)
      block.order.acquire(request.at.thread, /*block_scope=*/false);
    return;
  }
  // Widely copied code has no fence after the read, and works.
  const bool acquires = !block.gpu.options.strict || (request.access & abi::kAcquires) != 0;
  if (polls || is_atomic(kind))
    block.order.read_flag(request.at.thread, flag_address(event), acquires);
}

void Races::check_cell(const Access& event, abi::Cell& cell, AccessKind kind) {
  const Request& request = event.request;
  const Object& object = event.object;
  BlockState& block = request.at.block;
  LaunchState& launch = *block.launch;
  const bool shared = object.kind == ObjectKind::kShared;
  const NewAccess access{
      {block.now | abi::Stamp{request.at.thread} << abi::kThreadShift | request.at.site, kind},
      is_write(kind) ? (request.access & abi::kObserves) != 0
                     : is_atomic(kind) && (request.access & abi::kStartsSwap) == 0,
      event.keeps_value && !block.gpu.options.strict,
      static_cast<uint8_t>(1U << object.storage->granule_log())};
  Conflict conflict;
  if (!is_pending_write(cell, block)) {
    conflict = block.history_of(shared).record(block.order, block, cell, access);
  } else if (kind != AccessKind::kWrite || !access.same_value) {
    conflict.race = {cell.write & ~abi::kMarks, AccessKind::kWrite};
  }
  const auto [other, unsure] = conflict;
  if (unsure) launch.unjudged = "its accesses outgrew the 64 MiB of their history";
  if (!other) return;

  const FindingKind race = shared ? FindingKind::kSharedRace : FindingKind::kGlobalRace;
  const auto describe = [&] { return describe_race(request, object, *other); };
  if (!is_between_volatiles(request, kind, *other)) {
    request.at.raise(race, describe, site_of(*other));
    return;
  }
  // A later read may yet show that the word is a flag.
  const auto is_data = [this, word = request.address / 4] { return !flags_.contains(word); };
  if (is_data()) {
    request.at.hold(race, describe, site_of(*other), is_data);
  }
}

}  // namespace warpfuzz::device

using namespace warpfuzz;
using namespace warpfuzz::device;

void __wf_add_reader(abi::Block* block, abi::Cell* cell, abi::Stamp read, bool shared) {
  state_of(block).history_of(shared).append(state_of(block).order, *block, *cell,
                                            {{read, AccessKind::kRead}});
}

void __wf_fence(abi::Block* block, uint32_t thread, abi::Access kind) {
  BlockOrder& order = state_of(block).order;
  const bool block_scope = (kind & abi::kBlockScope) != 0;
  if ((kind & abi::kAcquires) != 0) order.acquire(thread, block_scope);
  if ((kind & abi::kWrite) != 0) order.release(thread, block_scope);
}
