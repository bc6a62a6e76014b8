// The step that every way of launching a kernel ends in.
#pragma once

#include "device/launch.hpp"
#include "runtime/status.hpp"

namespace warpfuzz::runtime {

device::LaunchConfig config_of(dim3 grid, dim3 block, size_t shared_bytes);

// `kernel` is null if the program's handle names none.
Status launch(const abi::Kernel* kernel, device::LaunchConfig config, void* const* arguments,
              Stream stream);

}  // namespace warpfuzz::runtime
