// Lists what each kernel may write, which is what a sampled launch leaves unknown.
#include "compiler/emitter.hpp"
#include "compiler/lower/passes.hpp"
#include "compiler/lower/pointers.hpp"

namespace warpfuzz::compiler {

using namespace llvm;

namespace {

// Where `value` was loaded from, if that is a fixed place in the arguments or among the variables.
std::optional<abi::WrittenPointer> source_of(const Program& program, const Value* value) {
  if (!is_invariant_load(value)) return std::nullopt;
  APInt offset(64, 0);
  const Value* table =
      cast<LoadInst>(value)->getPointerOperand()->stripAndAccumulateConstantOffsets(
          program.module.getDataLayout(), offset, true);
  if (table == program.variable_addresses) return {{1, offset.getZExtValue() / sizeof(uint64_t)}};
  return {{0, offset.getZExtValue()}};
}

void add_written(const Program& program, Kernel& kernel, Value* pointer) {
  for (const Value* origin : origins_of(pointer)) {
    if (isa<Constant>(origin) || callee_name(origin) == "__wf_allocate_local") continue;
    const std::optional<abi::WrittenPointer> source = source_of(program, origin);
    if (!source) {
      kernel.flags |= abi::kWritesAnywhere;
    } else if (!is_contained(kernel.written, *source)) {
      kernel.written.push_back(*source);
    }
  }
}

}  // namespace

void list_writes(Program& program) {
  for (Kernel& kernel : program.kernels) {
    for (Function* function : program.reachable_from(kernel)) {
      for (Instruction& instruction : instructions(*function)) {
        if (Value* pointer = written_pointer(instruction)) add_written(program, kernel, pointer);
      }
    }
  }
}

}  // namespace warpfuzz::compiler
