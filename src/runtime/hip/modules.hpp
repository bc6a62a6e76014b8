// Modules that a program loads while it runs.
#pragma once

#include <functional>

#include "abi/module.hpp"
#include "runtime/vendor.hpp"

namespace warpfuzz::runtime {

// Calls `launch`. If the program loaded `module`, reports show its sources and its coverage counts.
Status run_in_module(const abi::Module& module, const std::function<Status()>& launch);

}  // namespace warpfuzz::runtime
