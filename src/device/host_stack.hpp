// Host call stacks: cheap to record, and turned into source lines only for a report.
#pragma once

#include <array>
#include <cstdint>

#include "device/finding.hpp"

namespace warpfuzz::device {

// Return addresses, innermost first and padded with zeros. Eight reach past warpfuzz's own frames
// and the vendor's wrappers.
using HostTrace = std::array<uintptr_t, 8>;

// Follows frame pointers, in a few nanoseconds.
HostTrace record_host_trace();
Stack symbolize(const HostTrace& trace);
// The whole stack of the calling thread. Slow; results are cached by address.
Stack current_host_stack();
// The same from a signal handler, starting at the instruction `pc` that was interrupted.
Stack interrupted_host_stack(uintptr_t pc);

}  // namespace warpfuzz::device
