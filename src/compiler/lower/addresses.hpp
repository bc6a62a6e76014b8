// What can be told about a pointer once variables have their addresses.
#pragma once

#include "compiler/llvm.hpp"

namespace warpfuzz::compiler {

// The pointer that `pointer` is an offset from.
llvm::Value* base_of(llvm::Value* pointer);
// The slot of a base that is a constant address.
std::optional<uint64_t> constant_slot(const llvm::Value* base);

}  // namespace warpfuzz::compiler
