// Runs one block from barrier to barrier.
#pragma once

#include "device/execution/state.hpp"

namespace warpfuzz::device {

enum class TurnEnd : uint8_t {
  kFinished,
  kWaiting,  // It keeps reading the same values, so only another block can help.
  kBusy,     // It has yielded for a long time, though what it reads still changes.
  kAtGridBarrier,
};

// `overtake` lets lanes in lockstep pass those that spin, for when waiting has not helped.
TurnEnd take_turn(Block& block, bool overtake);

}  // namespace warpfuzz::device
