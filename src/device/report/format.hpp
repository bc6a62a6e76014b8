// The text of a stack, for reports and for errors.
#pragma once

#include <string>

#include "device/finding.hpp"

namespace warpfuzz::device {

// One numbered line for each frame, then the source around the frame that is the user's.
std::string format_stack_and_source(const Stack& stack);

}  // namespace warpfuzz::device
