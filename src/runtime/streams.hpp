// Streams and events. Work runs when it is submitted, so both only keep their settings.
#pragma once

#include "runtime/status.hpp"

namespace warpfuzz::runtime {

Status check_stream(Stream stream);

}  // namespace warpfuzz::runtime
