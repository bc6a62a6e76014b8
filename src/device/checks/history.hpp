// The race detector: what each cell remembers of its accesses, and which of them conflict.
//
// A cell has its last plain write, and in Cell::read the accesses since then that no later one
// stands in for: one read, or else a list.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "abi/block.hpp"
#include "device/checks/ordering.hpp"

namespace warpfuzz::device {

enum class AccessKind : uint8_t {
  kRead,
  kWrite,
  kAtomicRead,
  kAtomicWrite,
  kBlockAtomicRead,  // Atomic only towards the same block.
  kBlockAtomicWrite,
};

constexpr bool is_write(AccessKind kind) { return (static_cast<unsigned>(kind) & 1) != 0; }
constexpr bool is_atomic(AccessKind kind) { return kind >= AccessKind::kAtomicRead; }

struct PastAccess {
  abi::Stamp stamp;
  AccessKind kind;
};

class History {
 public:
  // Shared memory has a history of its own, as that can be dropped with each block.
  explicit History(bool shared) : shared_(shared) {}

  // No cell refers to the lists any more.
  void clear() { nodes_.clear(); }

  // Records an access and returns an earlier one that races with it. `same_value` says that a plain
  // write leaves the cell as it is, and that this excuses a race with another plain write.
  std::optional<PastAccess> record(const BlockOrder& order, const abi::Block& block,
                                   abi::Cell& cell, PastAccess access, bool same_value);
  // Records an access other than a plain write, without looking for races.
  void append(const BlockOrder& order, const abi::Block& block, abi::Cell& cell, PastAccess access);

 private:
  using Kinds = uint8_t;  // A bit for each AccessKind.

  // Immutable, as the parts of a refined cell share their list.
  struct Node {
    abi::Stamp stamp;
    uint32_t next;
    AccessKind kind;
    Kinds kinds;  // From here to the end of the list.
    // Kinds of which the list has two accesses that nothing but the next barrier, or the end of the
    // launch, can order. Whatever races with a third races with one of those, so it is left out.
    Kinds full_in_interval;
    Kinds full_in_launch;
  };

  std::optional<Node> head_of(const BlockOrder& order, const abi::Block& block,
                              const abi::Cell& cell) const;
  const Node* next_of(const Node& node) const;
  // Puts the last write in the list, before a racing one of the same value takes its place.
  void keep_write(const BlockOrder& order, const abi::Block& block, abi::Cell& cell);

  bool shared_;
  std::vector<Node> nodes_;
};

}  // namespace warpfuzz::device
