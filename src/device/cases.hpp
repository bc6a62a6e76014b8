// Counts the cases that a process has started, so that what one leaves in the runtime, such as an
// unread error, does not reach the next.
#pragma once

#include <cstdint>

namespace warpfuzz::device {

void start_case();
// Always zero in an ordinary program.
uint64_t cases_started();

}  // namespace warpfuzz::device
