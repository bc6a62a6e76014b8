// Finds accesses that run from one declared part of a buffer into another.
#pragma once

#include "device/checks/bounds.hpp"

namespace warpfuzz::device {

// For an access inside a carved object. False after a finding that did not end the run.
bool check_part(const Request& request, const Object& object);

}  // namespace warpfuzz::device
