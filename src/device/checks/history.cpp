#include "device/checks/history.hpp"

#include <algorithm>

namespace warpfuzz::device {
namespace {

using abi::Stamp;

// 64 MiB of lists. Past that a cell keeps only its newest access, which can miss a race.
constexpr size_t kMaxNodes = 4 << 20;
constexpr uint32_t kNoNode = ~uint32_t{0};
constexpr Stamp kIndexMask = (Stamp{1} << abi::kFullListShift) - 1;

constexpr uint8_t bit(AccessKind kind) { return 1U << static_cast<unsigned>(kind); }

constexpr uint8_t kWrites =
    bit(AccessKind::kWrite) | bit(AccessKind::kAtomicWrite) | bit(AccessKind::kBlockAtomicWrite);
constexpr uint8_t kPlain = bit(AccessKind::kRead) | bit(AccessKind::kWrite);
constexpr uint8_t kDeviceAtomics = bit(AccessKind::kAtomicRead) | bit(AccessKind::kAtomicWrite);

// The kinds that race with `kind` when nothing orders them.
constexpr uint8_t rivals_of(AccessKind kind, bool same_block) {
  const uint8_t conflicting = is_write(kind) ? 0xff : kWrites;
  if (!is_atomic(kind)) return conflicting;
  if (same_block) return conflicting & kPlain;
  return (bit(kind) & kDeviceAtomics) != 0 ? conflicting & ~kDeviceAtomics : conflicting;
}

bool precedes(const BlockOrder& order, Stamp stamp, AccessKind kind, uint32_t thread) {
  return is_write(kind) ? order.precedes(stamp, thread) : order.read_precedes(stamp, thread);
}

}  // namespace

std::optional<History::Node> History::head_of(const BlockOrder& order, const abi::Block& block,
                                              const abi::Cell& cell) const {
  if (epoch_of(cell.read) <
      (shared_ ? std::max(block.interval_start, order.block_start()) : block.launch_start)) {
    return std::nullopt;
  }
  if ((cell.read & abi::kList) != 0) return nodes_[cell.read & kIndexMask];
  return Node{cell.read, kNoNode, AccessKind::kRead, bit(AccessKind::kRead)};
}

const History::Node* History::next_of(const Node& node) const {
  return node.next == kNoNode ? nullptr : &nodes_[node.next];
}

void History::append(const BlockOrder& order, const abi::Block& block, abi::Cell& cell,
                     PastAccess access) {
  const Timeline& timeline = order.timeline();
  const uint32_t thread = thread_of(access.stamp);
  const std::optional<Node> head = head_of(order, block, cell);
  const Kinds kind = bit(access.kind);
  Node node{access.stamp, kNoNode, access.kind, kind};
  // A list of one block's accesses is as old as its newest, so the fast paths can judge it whole.
  // One of several blocks takes the launch's own epoch, which precedes nothing in the launch.
  bool several_blocks = false;

  if (head) {
    if (head->stamp == access.stamp && head->kind == access.kind) return;
    const bool own_block = shared_ || order.is_own_block(head->stamp);
    const bool own_interval = own_block && epoch_of(head->stamp) >= block.interval_start;
    if ((head->full_in_launch & kind) != 0 ||
        (own_interval && (head->full_in_interval & kind) != 0))
      return;
    several_blocks = !shared_ && (!own_block || epoch_of(cell.read) == block.launch_start);
    node.kinds |= head->kinds;
    node.full_in_launch = head->full_in_launch;
    node.full_in_interval = own_interval ? head->full_in_interval : 0;

    const bool same_kind = head->kind == access.kind;
    if (same_kind && precedes(order, head->stamp, head->kind, thread)) {
      node.next = head->next;
    } else if (nodes_.size() < kMaxNodes) {
      if ((cell.read & abi::kList) == 0) nodes_.push_back(*head);
      node.next = (cell.read & abi::kList) == 0 ? nodes_.size() - 1 : cell.read & kIndexMask;
      if (same_kind && !timeline.has_fences()) {
        const bool own_warp = (thread_of(head->stamp) ^ thread) < timeline.lanes();
        if (!own_block) node.full_in_launch |= kind;
        if (own_block && !(own_warp && timeline.has_warp_ordering())) node.full_in_interval |= kind;
      }
    }
  }

  if (nodes_.size() >= kMaxNodes || (node.next == kNoNode && access.kind == AccessKind::kRead)) {
    cell.read = access.kind == AccessKind::kRead ? access.stamp : 0;
    return;
  }
  nodes_.push_back(node);
  Stamp header = epoch_of(access.stamp) | abi::kList;
  if (several_blocks) {
    const bool full = (node.full_in_launch & bit(AccessKind::kRead)) != 0;
    header = block.launch_start | (full ? abi::kFullList : abi::kList);
  } else if ((node.full_in_interval & bit(AccessKind::kRead)) != 0) {
    header = block.full_in_interval << abi::kFullListShift;
  }
  cell.read = header | (nodes_.size() - 1);
  if ((node.kinds & kWrites) != 0) cell.write |= abi::kHasWriters;
}

void History::keep_write(const BlockOrder& order, const abi::Block& block, abi::Cell& cell) {
  if (nodes_.size() >= kMaxNodes) return;
  Node node{cell.write & ~abi::kMarks, kNoNode, AccessKind::kWrite, bit(AccessKind::kWrite)};
  if (const std::optional<Node> head = head_of(order, block, cell)) {
    nodes_.push_back(*head);
    node.next = nodes_.size() - 1;
    node.kinds |= head->kinds;
  }
  nodes_.push_back(node);
  cell.read = (shared_ ? block.now : block.launch_start) | abi::kList | (nodes_.size() - 1);
}

std::optional<PastAccess> History::record(const BlockOrder& order, const abi::Block& block,
                                          abi::Cell& cell, PastAccess access, bool same_value) {
  const uint32_t thread = thread_of(access.stamp);
  const PastAccess last_write{cell.write & ~abi::kMarks, AccessKind::kWrite};
  const bool follows_write = order.precedes(last_write.stamp, thread);
  const std::optional<Node> head = head_of(order, block, cell);
  if (!head) cell.write &= ~abi::kHasWriters;

  // Writes of one value may race, and a read needs to follow only one of them. The earlier ones
  // stay in the list as kWrite, for a write of another value to race with.
  const bool among_equals = head && (head->kinds & bit(AccessKind::kWrite)) != 0;
  const bool joins_equals =
      access.kind == AccessKind::kWrite && same_value && (!follows_write || among_equals);
  Kinds rivals = rivals_of(access.kind, shared_);
  if (joins_equals) rivals &= ~kPlain;
  bool excused = follows_write || joins_equals;
  std::optional<PastAccess> race;

  for (const Node* node = head ? &*head : nullptr; node != nullptr && !race;
       node = next_of(*node)) {
    if (!is_write(access.kind) && excused) rivals &= ~bit(AccessKind::kWrite);
    if ((node->kinds & rivals) == 0) break;
    if ((bit(node->kind) & rivals) == 0) continue;
    const bool ordered = precedes(order, node->stamp, node->kind, thread);
    if (node->kind == AccessKind::kWrite && !is_write(access.kind)) {
      // A full list has left out some of the writers, and this thread may be one.
      excused = ordered ||
                ((head->full_in_launch | head->full_in_interval) & bit(AccessKind::kWrite)) != 0;
    } else if (!ordered &&
               (bit(node->kind) & rivals_of(access.kind, order.is_own_block(node->stamp))) != 0) {
      race = {node->stamp, node->kind};
    }
  }
  if (!race && !excused) race = last_write;

  if (access.kind != AccessKind::kWrite) {
    append(order, block, cell, access);
  } else if (!joins_equals) {
    cell = {access.stamp, 0};
  } else {
    if (!among_equals) keep_write(order, block, cell);
    append(order, block, cell, access);
    cell.write = access.stamp | abi::kHasWriters;
  }
  return race;
}

}  // namespace warpfuzz::device
