// Finds which of the values that lead to some addresses may differ from their exact values.
#pragma once

#include <llvm/IR/ConstantRange.h>

#include "compiler/emitter.hpp"

namespace warpfuzz::compiler {

// 32 bits; 64 bits or a pointer.
bool is_narrow(const llvm::Value* value);
bool is_wide(const llvm::Value* value);
// A shift by a variable amount builds a mask, not an offset, and does not count.
bool is_arithmetic(const llvm::Instruction& instruction);

class WrapAnalysis {
 public:
  explicit WrapAnalysis(llvm::ArrayRef<llvm::Value*> addresses);

  bool may_wrap(const llvm::Value* value) const { return suspects_.contains(value); }
  // Whether the value is known to be from 0 to 2^31 - 1, and so the same signed and unsigned.
  bool is_small(llvm::Value* value);
  // The operands whose wraps `instruction` passes on. A mask, a modulo or a right shift has none.
  llvm::SmallVector<llvm::Value*, 2> inputs_of(llvm::Instruction& instruction);
  // Whether the instruction is one that may wrap by itself.
  bool is_source(llvm::Instruction& instruction);

 private:
  llvm::ConstantRange range_of(llvm::Value* value, unsigned depth = 0);

  llvm::DenseSet<const llvm::Value*> suspects_;
  llvm::DenseMap<llvm::Value*, llvm::ConstantRange> ranges_;
};

}  // namespace warpfuzz::compiler
