// Reports sizes that wrapped in host code, once they reach a launch or an allocation.
//
// Host code notes each wrapped value that one of its functions passes on. The last few are kept,
// and known again by their value.
#pragma once

#include <vector>

#include "device/execution/state.hpp"

namespace warpfuzz::device {

void check_wrapped_allocation(uint64_t bytes);
void check_wrapped_grid(const abi::Kernel& kernel, const LaunchConfig& config);
// For a finding at that address. Empty unless the host formed it with a wrapped offset.
std::vector<Note> describe_wrapped_pointer(uint64_t address);
// Before a launch, for any finding in it.
std::vector<Note> describe_wrapped_arguments(const Launch& launch);
// After a launch that had none.
void check_wrapped_arguments(const Launch& launch);
// For when the values of one piece of work must not be taken for those of the next.
void forget_host_wraps();

}  // namespace warpfuzz::device
