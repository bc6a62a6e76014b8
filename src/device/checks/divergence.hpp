// Reports threads that wait for each other in the wrong places, or for ever.
#pragma once

#include <cstdint>

#include "device/execution/state.hpp"

namespace warpfuzz::device {

void report_mask_without_caller(Block& block, uint32_t warp, uint64_t callers);
void report_missing_lanes(Block& block, uint32_t warp, uint64_t arrived, uint64_t missing);
// For a barrier that is about to open, when the threads are not all at the same one.
void check_barrier_divergence(Block& block);
// Reports the first thread that yields, or else the first live one, and gives up the launch. In a
// sampled launch it only leaves the block out.
void report_hang(Block& block, std::string_view reason);

}  // namespace warpfuzz::device
