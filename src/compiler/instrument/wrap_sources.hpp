// Finds the operations that may have made a value differ from its exact one, and describes them.
#pragma once

#include "compiler/instrument/exact_values.hpp"

namespace warpfuzz::compiler {

class WrapSources {
 public:
  WrapSources(ExactValues& exact, llvm::Value* value);

  // Each after those that it uses. There are at most abi::kMaxArithmetic.
  llvm::ArrayRef<llvm::Instruction*> all() const { return sources_; }
  bool divides() const { return divides_; }
  // Whether the value is formed as hashes are cut down to an index.
  bool may_be_meant() const { return may_be_meant_; }

  // Stores an abi::Arithmetic for each source, from `table` on.
  void describe(Emitter& emit, const llvm::DominatorTree& dominators, llvm::Value* table,
                llvm::function_ref<uint32_t(const llvm::Instruction&)> site_of) const;

 private:
  void collect(llvm::Value* value, llvm::SmallPtrSetImpl<llvm::Value*>& seen);
  std::optional<std::pair<llvm::Value*, llvm::Value*>> operands_of(
      Emitter& emit, const llvm::DominatorTree& dominators, llvm::Instruction& source) const;

  ExactValues& exact_;
  llvm::SmallVector<llvm::Instruction*> sources_;
  bool divides_ = false;
  bool may_be_meant_ = false;
};

// Adds a block before `before` that runs only if `condition` holds, and returns its last
// instruction.
llvm::Instruction* add_rare_block(llvm::Value* condition, llvm::Instruction* before,
                                  llvm::DominatorTree& dominators);

}  // namespace warpfuzz::compiler
