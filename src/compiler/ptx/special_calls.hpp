// The vendors' intrinsics that a builtin cannot stand in for alone: they return a structure, point
// to memory that the hardware provides, or ask about the target.
#pragma once

#include "abi/targets.hpp"

namespace llvm {
class Module;
}

namespace warpfuzz::compiler::ptx {

void lower_special_calls(llvm::Module& module, const abi::Target& target);

}  // namespace warpfuzz::compiler::ptx
