// Takes threads that touch no memory between two stops across in groups, with vector instructions.
// Most threads of a reduction are such, and so are all between two shuffles.
#pragma once

#include "compiler/llvm.hpp"

namespace warpfuzz::compiler {

// Emits a loop at the end of `entry` that runs the code of `step` from `resume` for groups of
// threads, from the last one down, until it meets a thread that needs more than arithmetic and its
// own state. Returns the new end, and leaves `entry` at the block to go on in. Emits nothing and
// returns null if no thread could get across that way.
llvm::Value* run_idle_threads(llvm::BasicBlock*& entry, llvm::BasicBlock& resume,
                              llvm::Value* block, llvm::Value* begin, llvm::Value* end);

}  // namespace warpfuzz::compiler
