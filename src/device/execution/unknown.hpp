// Keeps track of what the code that sampling left out might have done.
#pragma once

#include "device/execution/state.hpp"

namespace warpfuzz::device {

// Leaves the rest of a block out, and distrusts what it has written. Only give_up() is for a block
// whose code is running.
void leave_out(Block& block);
[[noreturn]] void give_up(Block& block);

// After a launch that did not run whole: makes unknown whatever the rest of it might have written.
// Returns whether the host can see any of that without a copy.
bool forget_what_was_left_out(Launch& launch);

}  // namespace warpfuzz::device
