// Checks that the address of each access to device memory is what exact arithmetic would give.
#include <llvm/Analysis/DomTreeUpdater.h>

#include "compiler/instrument/exact_values.hpp"
#include "compiler/instrument/passes.hpp"
#include "compiler/lower/pointers.hpp"

namespace warpfuzz::compiler {

using namespace llvm;

namespace {

using abi::Arithmetic;

// A limit on the search for the arithmetic behind one address.
constexpr size_t kMaxExplained = 64;

// A wrap cannot take an index into shared or local memory far enough to matter and stay in bounds.
bool may_be_device_memory(Value* pointer) {
  return !all_of(origins_of(pointer), IsaPred<Constant>);
}

Arithmetic::Kind kind_of(const Instruction& instruction) {
  switch (instruction.getOpcode()) {
    case Instruction::Add: return Arithmetic::kAdd;
    case Instruction::Sub: return Arithmetic::kSubtract;
    case Instruction::Mul: return Arithmetic::kMultiply;
    case Instruction::Shl: return Arithmetic::kShiftLeft;
    default: return Arithmetic::kNarrow;
  }
}

class IndexChecker {
 public:
  IndexChecker(Program& program, Function& function, ArrayRef<Value*> pointers)
      : program_(program), dominators_(function), exact_(pointers) {}

  void run(ArrayRef<CheckedAccess> accesses) {
    std::vector<Check> checks;
    for (const CheckedAccess& access : accesses) {
      if (!exact_.may_wrap(access.pointer)) continue;
      const Exact exact = exact_.of(access.pointer);
      // Neighbouring elements share their shortfall, and the first of them will do.
      const bool repeated = any_of(checked_[exact.value], [&](const Instruction* earlier) {
        return dominators_.dominates(earlier, access.call);
      });
      if (repeated || isa<Constant>(exact.value)) continue;
      checked_[exact.value].push_back(access.call);
      checks.push_back({&access, exact});
      explain(checks.back());
    }
    for (const Check& check : checks) emit_report(check);
    exact_.close_cycles();
  }

 private:
  struct Check {
    const CheckedAccess* access;
    Exact exact;
    // What may have wrapped, each after those that it uses, and whether its operands are at hand.
    SmallVector<std::pair<Instruction*, bool>> sources;
    bool may_be_meant = false;
  };

  void explain(Check& check, Instruction* instruction, SmallPtrSetImpl<Value*>& seen) {
    if (!exact_.may_wrap(instruction) || seen.size() == kMaxExplained ||
        !seen.insert(instruction).second) {
      return;
    }
    for (Value* input : exact_.inputs_of(*instruction)) {
      if (auto* earlier = dyn_cast<Instruction>(input)) explain(check, earlier, seen);
    }
    // Hashes are cut down to an index by these.
    check.may_be_meant |=
        instruction->getOpcode() == Instruction::UDiv ||
        (isa<TruncInst>(instruction) && !isa<BinaryOperator>(instruction->getOperand(0)));
    if (exact_.is_source(*instruction)) {
      check.sources.emplace_back(instruction,
                                 dominators_.dominates(instruction, check.access->call));
    }
  }

  void explain(Check& check) {
    SmallPtrSet<Value*, 16> seen;
    explain(check, cast<Instruction>(check.access->pointer), seen);
    if (check.sources.size() <= abi::kMaxArithmetic) return;
    check.sources.erase(check.sources.begin(), check.sources.end() - abi::kMaxArithmetic);
  }

  // The step of the last trip has its operands at hand too: the counter is its result.
  std::optional<std::pair<Value*, Value*>> operands_of_step(Emitter& emit, Instruction& step,
                                                            const Instruction* access) {
    auto* counter = dyn_cast<PHINode>(step.getOperand(0));
    if (counter == nullptr || step.getOpcode() != Instruction::Add ||
        !dominators_.dominates(counter, access)) {
      return std::nullopt;
    }
    Value* amount = repeatable(emit, step.getOperand(1), access);
    if (amount == nullptr) return std::nullopt;
    amount = emit.CreateSExt(amount, emit.getInt64Ty());
    return {{emit.CreateSub(exact_.widened(emit, counter), amount), amount}};
  }

  // A stride such as blockDim.x * gridDim.x is computed at the loop's end, and can be here as well.
  Value* repeatable(Emitter& emit, Value* value, const Instruction* access) {
    if (dominators_.dominates(value, access)) return value;
    auto* instruction = cast<Instruction>(value);
    const bool is_query =
        callee_name(value).starts_with("__wf_") && !instruction->mayReadOrWriteMemory();
    if (!is_query && !isa<CastInst>(value) && instruction->getOpcode() != Instruction::Mul) {
      return nullptr;
    }
    SmallVector<Value*> operands;
    for (Value* operand : instruction->operands()) {
      operands.push_back(repeatable(emit, operand, access));
      if (operands.back() == nullptr) return nullptr;
    }
    Instruction* copy = emit.Insert(instruction->clone());
    for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand);
    return copy;
  }

  void describe(Emitter& emit, unsigned position, Instruction& source, bool at_hand,
                const Instruction* access) {
    std::optional<std::pair<Value*, Value*>> operands;
    if (!at_hand) {
      operands = operands_of_step(emit, source, access);
    } else if (isa<TruncInst>(source)) {
      operands = {exact_.widened(emit, &source), emit.getInt64(0)};
    } else {
      operands = {exact_.widened(emit, source.getOperand(0)),
                  exact_.widened(emit, source.getOperand(1))};
    }
    const Arithmetic::Description description{
        program_.sites.of(source), operands ? kind_of(source) : Arithmetic::kOperandsLost,
        mark_of(source, kSourceMark) == kSignedArithmetic};
    const size_t at = offsetof(abi::Block, arithmetic) + position * sizeof(Arithmetic);
    emit.CreateStore(emit.getInt64(bit_cast<uint64_t>(description)), emit.field(at));
    if (!operands) return;
    emit.CreateStore(operands->first, emit.field(at + offsetof(Arithmetic, a)));
    emit.CreateStore(operands->second, emit.field(at + offsetof(Arithmetic, b)));
  }

  void emit_report(const Check& check) {
    CallInst* access = check.access->call;
    Value* differs = Emitter(access).CreateIsNotNull(check.exact.value);
    DomTreeUpdater updater(dominators_, DomTreeUpdater::UpdateStrategy::Eager);
    Instruction* end = SplitBlockAndInsertIfThen(
        differs, access, false, MDBuilder(access->getContext()).createUnlikelyBranchWeights(),
        &updater);
    Emitter emit(end);
    for (const auto [position, source] : enumerate(check.sources)) {
      describe(emit, position, *source.first, source.second, end);
    }
    emit.CreateStore(emit.CreateMul(check.exact.value, emit.getInt64(check.exact.scale)),
                     emit.field(offsetof(abi::Block, shortfall)));
    emit.CreateStore(check.access->bytes, emit.field(offsetof(abi::Block, access_bytes)));
    const abi::IndexCheck details{check.access->flags, static_cast<uint16_t>(check.sources.size()),
                                  check.may_be_meant};
    emit.call_for_thread(
        "__wf_check_index",
        {emit.getInt64(bit_cast<uint64_t>(details)), emit.to_bits(base_of(check.access->pointer)),
         emit.to_bits(check.access->pointer), check.exact.doubt});
  }

  Program& program_;
  DominatorTree dominators_;
  ExactValues exact_;
  DenseMap<Value*, SmallVector<Instruction*>> checked_;
};

}  // namespace

void check_indices(Program& program, Function& function, std::vector<CheckedAccess> accesses) {
  erase_if(accesses,
           [](const CheckedAccess& access) { return !may_be_device_memory(access.pointer); });
  std::vector<Value*> pointers;
  pointers.reserve(accesses.size());
  for (const CheckedAccess& access : accesses) pointers.push_back(access.pointer);
  IndexChecker(program, function, pointers).run(accesses);
}

}  // namespace warpfuzz::compiler
