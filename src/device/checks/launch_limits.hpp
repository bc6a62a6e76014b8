// Holds a launch's configuration against the limits of the target and of the kernel.
#pragma once

#include "abi/module.hpp"
#include "abi/targets.hpp"
#include "device/launch.hpp"

namespace warpfuzz::device {

// Reports the first limit that is broken, and then returns false.
bool check_launch_limits(const abi::Kernel& kernel, const LaunchConfig& config,
                         const abi::Target& target);

}  // namespace warpfuzz::device
