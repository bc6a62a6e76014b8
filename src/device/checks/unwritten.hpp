// Reports the use of an unwritten value, with the load and the object that it came from.
#pragma once

#include "abi/block.hpp"
#include "device/execution/thread.hpp"

namespace warpfuzz::device {

// An unknown value is no finding, but its block cannot go on.
void report_unwritten_use(const ThreadAt& at, abi::Taint taint, abi::Use use);

}  // namespace warpfuzz::device
