// Hands the coverage of device code to libFuzzer, when the program has it.
#pragma once

#include "abi/module.hpp"

namespace warpfuzz::device {

void register_counters(abi::Table<uint8_t> counters);
// Lets each comparison be traced a few more times. Tracing all would double the time of a launch.
void renew_comparison_traces(const abi::Module& module);

}  // namespace warpfuzz::device
