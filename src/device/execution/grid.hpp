// Runs the blocks of a launch: one after another, and side by side only when one waits for another.
#pragma once

#include "device/execution/state.hpp"

namespace warpfuzz::device {

// How many blocks of this launch the target can hold at once.
uint64_t resident_limit(const abi::Target& target, uint32_t threads);

void run_grid(Launch& launch);

}  // namespace warpfuzz::device
