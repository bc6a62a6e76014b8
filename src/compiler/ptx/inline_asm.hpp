// Replaces inline assembly in device code by plain IR.
#pragma once

#include "abi/targets.hpp"

namespace llvm {
class Module;
}

namespace warpfuzz::compiler {

// Runs on the front end's module, before the device library is linked: the IR may call builtins.
// No inline assembly is left. What cannot be translated becomes a call of __wf_unsupported.
void lower_inline_asm(llvm::Module& module, const abi::Target& target);

}  // namespace warpfuzz::compiler
