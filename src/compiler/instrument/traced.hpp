// The operations that reveal a program's thresholds and tile sizes, on the host and the device.
#pragma once

#include "abi/traces.hpp"
#include "compiler/ir/llvm.hpp"

namespace warpfuzz::compiler {

struct Traced {
  llvm::Instruction* before;
  llvm::Value* a;
  llvm::Value* b;
  abi::Relation relation;
  bool rounds_up = false;

  // The bits of its abi::TraceForm.
  uint32_t form() const;
};

// None unless it compares, divides, shifts down or masks integers of 8 to 64 bits. None either in
// an installed CUB, Thrust or rocPRIM, whose many tile sizes would crowd out those of their caller.
llvm::SmallVector<Traced, 2> traces_of(llvm::Instruction& instruction);

}  // namespace warpfuzz::compiler
