// Shows the virtual GPU each result that may be a new NaN or infinity, while it traces those.
#pragma once

#include "compiler/instrument/taint.hpp"

namespace warpfuzz::compiler {

// Whether it is arithmetic that can make an infinity from finite operands, or a NaN from others.
bool may_become_non_finite(const llvm::Value& value);
bool may_be_non_finite_constant(const llvm::Value* value);

// Both return what `taint` becomes.
llvm::Value* trace_result(Emitter& emit, const Taints& taints, uint32_t site,
                          llvm::Instruction& result, llvm::Value* taint);
llvm::Value* trace_constant(Emitter& emit, uint32_t site, llvm::Value* value, llvm::Value* taint);

}  // namespace warpfuzz::compiler
