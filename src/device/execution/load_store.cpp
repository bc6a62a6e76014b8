#include "device/execution/load_store.hpp"

#include <cstring>

#include "device/checks/written_values.hpp"
#include "device/execution/locals.hpp"
#include "device/execution/state.hpp"

namespace warpfuzz::device {
namespace {

using abi::Cell;
using abi::Loaded;
using abi::Taint;

Taint fresh_taint(const Request& request, uint64_t slot, uint64_t bytes) {
  return abi::taint_origin(slot, request.at.site) | abi::byte_mask(bytes);
}

// A cluster's shared memory is cleared when its blocks begin, as they have no one start.
bool keeps_earlier_blocks_cells(const Request& request, const Object& object) {
  return object.kind == ObjectKind::kShared && request.at.block.owns_shared_memory();
}

// An atomic write leaves Cell::write to the last plain one, and only says that the cell is written.
abi::Stamp written_stamp(const Request& request, const Object& object) {
  if (!keeps_earlier_blocks_cells(request, object)) return abi::kHostWritten;
  return request.at.block.order.block_start();
}

bool interests_observer(const Launch& launch, const Request& request, const Object& object) {
  using enum LaunchObserver::Interest;
  if (launch.interest == kNothing || !object.is_global()) return false;
  if (launch.interest == kEverything || abi::slot_of(object.start) < abi::kHostSlots) return true;
  if (launch.interest != kFlags) return false;
  const Cell& cell = *object.storage->cell_at(request.address - object.start);
  return epoch_of(cell.read) < request.at.block.launch_start &&
         ((request.access & (abi::kAtomic | abi::kVolatile)) != 0 ||
          (cell.write & abi::kHasWriters) != 0);
}

// No other thread can reach a local variable, or write to the arguments.
void tell_checks(const Request& request, const Object& object, bool keeps_value) {
  if (!object.is_global() && object.kind != ObjectKind::kShared) return;
  Launch& launch = block_of(&request.at.block).running();
  if (interests_observer(launch, request, object))
    launch.observer->on(Access{request, object, keeps_value});
  launch.checks.send(Access{request, object, keeps_value});
}

// For a cell that is blank or tainted. What lay unwritten in device memory is blamed on this load,
// as the store that moved it there may have been in another module. Zero if it counts as written.
Taint taint_of(const Request& request, const Object& object, Storage& storage, uint64_t offset) {
  const abi::Stamp write = storage.cell_at(offset)->write & ~abi::kHasWriters;
  if (write == abi::kForgotten) return abi::kUnknown;
  if (write != abi::kBlank) {
    const Taint kept = storage.taint_at(offset);
    if (!object.is_global() || (kept & (abi::kUnknown | abi::kTraced)) != 0) return kept;
    if (is_held(kept)) {
      if (!request.at.block.gpu.held_stores.holds(kept)) return 0;
      request.at.block.gpu.held_stores.note_load(kept, object.start);
      return (kept & ~abi::taint_origin(0, abi::kSiteMask)) | abi::taint_origin(0, request.at.site);
    }
  }
  return fresh_taint(request, abi::slot_of(object.start), 0) |
         (object.is_global() ? abi::kFromDevice : 0);
}

// Gives each cell bytes that are all written or all unwritten.
void split_cells_by_taint(Storage& storage, const Place& place, uint64_t bytes, Taint taint) {
  for (unsigned at = 1; at < bytes; ++at) {
    if (((taint >> at ^ taint >> (at - 1)) & 1) != 0)
      storage.prepare(place.offset + at, bytes - at);
  }
}

}  // namespace

bool open_cells(const Request& request, const Place& place) {
  Storage& storage = *place.object->storage;
  Block& block = block_of(&request.at.block);
  const uint64_t materialized = block.gpu.sampling.materialized_bytes;
  storage.prepare(place.offset, request.bytes);
  if (block.gpu.sampling.materialized_bytes != materialized)
    block.launch->sample.note_new_pages(block.sample, place.object->start, place.offset);
  const bool shared = keeps_earlier_blocks_cells(request, *place.object);
  for (Cell* cell = storage.cell_at(place.offset);
       cell != storage.cell_at(place.offset + request.bytes); ++cell) {
    if (cell->write == kGuarded) {
      report_guarded(request, *place.object);
      return false;
    }
    // What an earlier block left in shared memory is unwritten.
    if (shared && epoch_of(cell->write) < request.at.block.order.block_start()) {
      cell->write = abi::kBlank;
    }
  }
  return true;
}

Loaded refused(const Request& request) { return {0, fresh_taint(request, 0, request.bytes)}; }

bool follows_plain_write(const Request& request, const Place& place) {
  if (place.object == nullptr || place.object->is_unknown || place.object->checked) return false;
  const BlockOrder& order = request.at.block.order;
  const abi::Stamp least =
      keeps_earlier_blocks_cells(request, *place.object) ? order.block_start() : abi::kHostWritten;
  const Storage& storage = *place.object->storage;
  const Cell* const first = storage.cell_at(place.offset);
  const Cell* const last = storage.cell_at(place.offset + request.bytes - 1);
  for (const Cell* cell = first; cell <= last; ++cell) {
    if (cell != first && cell->write == cell[-1].write) continue;
    if ((cell->write & abi::kMarks) != 0 || cell->write < least ||
        !order.precedes(cell->write, request.at.thread))
      return false;
  }
  return true;
}

Loaded load(const Request& request, const Place& place) {
  Block& block = block_of(&request.at.block);
  if (place.object == nullptr) return load_local(block, place.offset, request.bytes);
  const Object& object = *place.object;
  Storage& storage = *place.object->storage;
  Loaded loaded{};
  if (object.is_unknown) return {0, abi::kUnknown | abi::byte_mask(request.bytes)};
  if (object.checked) return load_checked(request, place);
  if ((request.access & (abi::kAtomic | abi::kVolatile)) == 0 &&
      storage.read_through(place.offset, request.bytes, loaded)) {
    if (!abi::is_unknown(loaded.taint)) block.running().read_through.insert(object.start);
    return loaded;
  }
  if (!open_cells(request, place)) return refused(request);

  const unsigned granule = 1U << storage.granule_log();
  std::memcpy(&loaded.value, storage.data() + place.offset, request.bytes);
  for (unsigned at = 0; at < request.bytes; at += granule) {
    Cell& cell = *storage.cell_at(place.offset + at);
    if ((cell.write & abi::kTainted) != 0 || (cell.write & ~abi::kMarks) == abi::kBlank) {
      const Taint taint = taint_of(request, object, storage, place.offset + at);
      if (taint == 0) continue;
      loaded.taint = abi::merge_taints(loaded.taint,
                                       (taint & ~abi::kTaintMask) | abi::byte_mask(granule) << at);
      // Zeros, so that a case does not depend on what ran before it.
      if ((cell.write & abi::kTainted) == 0)
        std::memset(reinterpret_cast<std::byte*>(&loaded.value) + at, 0, granule);
    }
  }
  tell_checks(request, object, false);
  if ((request.access & (abi::kAtomic | abi::kVolatile)) != 0)
    block.note_poll(request.address, loaded.value);
  return loaded;
}

void store(const Request& request, const Place& place, Loaded stored) {
  Block& block = block_of(&request.at.block);
  if (place.object == nullptr) return store_local(block, place.offset, request.bytes, stored);
  const Object& object = *place.object;
  Storage& storage = *place.object->storage;
  stored.taint = abi::move_taint(stored.taint, 0, request.bytes, 0);
  if (abi::is_tainted(stored.taint)) {
    const bool computed =
        (stored.taint & (abi::kComputed | abi::kUnknown | abi::kTraced)) == abi::kComputed;
    if (object.is_global() && computed)
      stored.taint =
          block.running().checks.send(UnwrittenStore{request, object, stored.taint}).kept;
    // The host's own writes to mapped memory cannot be seen, so that always counts as written.
    const bool mapped = abi::slot_of(object.start) < abi::kHostSlots;
    if (mapped && abi::is_unknown(stored.taint)) block.give_up();
    if (mapped && (stored.taint & abi::kTraced) == 0) stored.taint = 0;
  }
  if (object.is_unknown) return;
  if (object.checked) return store_checked(request, place, stored);
  // A sampled launch has said already that it is not whole.
  if (!block.launch->sample.is_partial && block.running().read_through.contains(object.start))
    block.launch->unjudged = "it writes to a buffer whose reads had no memory left for a history";
  if (abi::is_tainted(stored.taint))
    split_cells_by_taint(storage, place, request.bytes, stored.taint);
  if (!open_cells(request, place)) return;

  const unsigned granule = 1U << storage.granule_log();
  std::byte* data = storage.data() + place.offset;
  // Unknown values may be equal to any other.
  const bool same_value = std::memcmp(data, &stored.value, request.bytes) == 0 ||
                          abi::is_unknown(stored.taint) ||
                          (block.launch->sample.is_partial &&
                           (storage.cell_at(place.offset)->write & abi::kTainted) != 0);
  tell_checks(request, object, same_value);
  for (unsigned at = 0; at < request.bytes; at += granule) {
    Cell& cell = *storage.cell_at(place.offset + at);
    if ((cell.write & ~abi::kMarks) == abi::kBlank ||
        (cell.write & ~abi::kHasWriters) == abi::kForgotten) {
      cell.write = (cell.write & abi::kMarks) | written_stamp(request, object);
    }
    cell.write &= ~abi::kTainted;
    if ((stored.taint >> at & 1) == 0) continue;
    cell.write |= abi::kTainted;
    storage.taint_at(place.offset + at) = stored.taint;
  }
  std::memcpy(data, &stored.value, request.bytes);
  if (!same_value && (request.access & (abi::kAtomic | abi::kVolatile)) != 0)
    ++block.running().flag_changes;
}

}  // namespace warpfuzz::device
