// Findings that wait because what was computed from unwritten values may only be passing through a
// workspace. A split product stores whole tiles there, and its next kernel drops their ragged
// edges.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "abi/memory.hpp"
#include "device/memory/storage.hpp"
#include "findings/finding.hpp"

namespace warpfuzz::device {

class HeldStores {
 public:
  // Returns the taint that stands for the finding, in the stored bytes and all that comes of them.
  abi::Taint hold(Finding finding);
  // Once its finding is taken or forgotten, the bytes with a kHeld taint count as written.
  bool holds(abi::Taint taint) const { return findings_.contains(abi::slot_of(taint)); }

  // The finding falls due, unless a kernel reads such bytes back from the object that starts at
  // `start`, or a later launch is given that object.
  void note_store(abi::Taint taint, uint64_t start) { due_.emplace(start, abi::slot_of(taint)); }
  void note_load(abi::Taint taint, uint64_t start) { due_.erase({start, abi::slot_of(taint)}); }
  void hand_on(uint64_t start);
  bool has_due() const { return !due_.empty(); }

  std::optional<Finding> take(abi::Taint taint);
  std::vector<Finding> take_due();
  std::vector<Finding> take_in(Storage& storage, uint64_t offset, uint64_t bytes);
  void clear();

 private:
  uint64_t last_number_ = 0;
  std::map<uint64_t, Finding> findings_;         // By the number that their taints carry.
  std::set<std::pair<uint64_t, uint64_t>> due_;  // An object's start, and such a number.
};

}  // namespace warpfuzz::device
