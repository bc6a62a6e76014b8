// What the target makes of a kernel: its attributes and how many of its blocks fit at once.
#pragma once

#include "abi/module.hpp"
#include "runtime/vendor.hpp"

namespace warpfuzz::runtime {

GPU(FuncAttributes) attributes_of(const abi::Kernel& kernel);

// On one multiprocessor. Only threads and shared memory limit it: registers are not modelled.
int resident_blocks(const abi::Kernel& kernel, int threads, size_t dynamic_shared_bytes);

// The entry point for that, where `kernel` is null if the program's handle names none.
Status give_resident_blocks(int* blocks, const abi::Kernel* kernel, int threads,
                            size_t dynamic_shared_bytes);

}  // namespace warpfuzz::runtime
