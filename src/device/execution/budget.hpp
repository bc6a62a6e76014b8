// What launches and blocks cost, and what is done about one that costs too much.
#pragma once

#include <cstdint>

#include "device/execution/state.hpp"

namespace warpfuzz::device {

// A launch runs this part of its budget before anything is left out, as a measure of the rest.
inline constexpr uint64_t kTrialShare = 64;
// The part of the budget that the chosen blocks of a sampled launch get.
inline constexpr uint64_t kSampleShare = 8;

Cost launch_budget();
Cost spent_by(const Launch& launch);
Cost spent_by(const Block& block);
// What it would cost to touch all of each object that the launch has touched.
uint64_t memory_within_reach(const Launch& launch);

void note_new_pages(Block& block, const Object& object, uint64_t offset);
void start_budget(Block& block);
// At the end of each turn.
void settle_budget(Block& block);

// For a thread that waits at a stop. `all_met` says that each thread which could meet it later is
// in the same trip of every loop. Does not return if the block's steps are spent.
inline void check_steps(Block& block, uint32_t thread, bool all_met) {
  if (block.steps < 0) __wf_checkpoint(&block, thread, block.stop_of(thread).site);
  if (all_met && block.haste != block.haste_together) {
    block.haste_together = block.haste;
    block.skips_together = true;
  }
}

}  // namespace warpfuzz::device
