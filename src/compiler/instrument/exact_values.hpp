// Computes, beside the 32-bit arithmetic that leads to an address, what it would give without
// wraps.
#pragma once

#include <llvm/IR/ConstantRange.h>

#include "compiler/emitter.hpp"

namespace warpfuzz::compiler {

struct Exact {
  // For 32 bits, the exact value in 64. For anything wider, the exact value less the actual one, in
  // units of `scale`.
  llvm::Value* value = nullptr;
  uint64_t scale = 1;
  // Negative if unsigned arithmetic had an operand with its top bit set. That may have been a
  // negative number or a large one, so the exact value is not known.
  llvm::Value* doubt = nullptr;
};

class ExactValues {
 public:
  explicit ExactValues(llvm::ArrayRef<llvm::Value*> addresses);

  bool may_wrap(const llvm::Value* value) const { return suspects_.contains(value); }
  // Emits what is missing. For a value that cannot wrap, the result is trivial.
  Exact of(llvm::Value* value);
  // The same for 32 bits that cannot wrap, too.
  llvm::Value* widened(Emitter& emit, llvm::Value* value);
  // Once nothing more will be asked for.
  void close_cycles();
  // The operands whose wraps `instruction` passes on. A mask, a modulo or a right shift has none.
  llvm::SmallVector<llvm::Value*, 2> inputs_of(llvm::Instruction& instruction);
  // Whether the instruction is one that may wrap by itself.
  bool is_source(llvm::Instruction& instruction);

 private:
  llvm::ConstantRange range_of(llvm::Value* value, unsigned depth = 0);
  Exact of_phi(llvm::PHINode& phi);
  Exact of_narrow(Emitter& emit, llvm::Instruction& instruction);
  Exact of_wide(Emitter& emit, llvm::Instruction& instruction);
  Exact extended(Emitter& emit, llvm::Value* narrow, bool is_signed);
  // What to take from a value that is chosen by a phi or a select.
  Exact as_choice(Emitter& emit, llvm::Value* value);
  llvm::Value* doubt_if_unsigned(Emitter& emit, llvm::Value* value);

  llvm::DenseSet<const llvm::Value*> suspects_;
  llvm::DenseMap<llvm::Value*, Exact> known_;
  llvm::DenseMap<llvm::Value*, llvm::ConstantRange> ranges_;
  llvm::SmallVector<llvm::PHINode*> open_phis_;
};

}  // namespace warpfuzz::compiler
