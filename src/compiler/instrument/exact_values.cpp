#include "compiler/instrument/exact_values.hpp"

#include <llvm/IR/PatternMatch.h>

#include "abi/targets.hpp"

namespace warpfuzz::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// Deeper expressions are taken to have any value.
constexpr unsigned kMaxRangeDepth = 24;

bool is_narrow(const Value* value) { return value->getType()->isIntegerTy(32); }
bool is_wide(const Value* value) {
  return value->getType()->isIntegerTy(64) || value->getType()->isPointerTy();
}
bool is_signed(const Instruction& instruction) {
  return instruction.getOpcode() == Instruction::SDiv ||
         mark_of(instruction, kSourceMark) == kSignedArithmetic;
}

ConstantRange below(uint64_t end) { return {APInt(64, 0), APInt(64, end)}; }
bool fits_either_way(const ConstantRange& range) { return below(1U << 31).contains(range); }

// A shift by a variable amount builds a mask, not an offset.
bool is_arithmetic(const Instruction& instruction) {
  return is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                      instruction.getOpcode()) ||
         match(&instruction, m_Shl(m_Value(), m_ConstantInt()));
}

// The ++k of `for (k = ...; k < n; ++k)`.
bool is_guarded_increment(Instruction& instruction) {
  auto* counter = dyn_cast<PHINode>(instruction.getOperand(0));
  CmpPredicate predicate;
  return counter != nullptr && match(&instruction, m_Add(m_Value(), m_One())) &&
         match(counter->getParent()->getTerminator(),
               m_Br(m_ICmp(predicate, m_Specific(counter), m_Value()), m_BasicBlock(),
                    m_BasicBlock())) &&
         ICmpInst::isLT(predicate);
}

// Takes one half of a value that holds two.
bool unpacks(Instruction& narrowing) {
  auto* source = dyn_cast<Instruction>(narrowing.getOperand(0));
  return source != nullptr &&
         (source->isBitwiseLogicOp() || any_of(source->users(), [&](User* user) {
            return match(user, m_Shr(m_Specific(source), m_SpecificInt(32)));
          }));
}

Value* scaled(Emitter& emit, const Exact& exact) {
  return emit.CreateMul(exact.value, emit.getInt64(exact.scale));
}

Exact sum(Emitter& emit, const Exact& a, const Exact& b) {
  if (match(a.value, m_Zero())) return b;
  if (match(b.value, m_Zero())) return a;
  return {emit.CreateAdd(scaled(emit, a), scaled(emit, b)), 1, emit.CreateOr(a.doubt, b.doubt)};
}

Exact times(Emitter& emit, Exact exact, Value* factor) {
  if (const auto* constant = dyn_cast<ConstantInt>(factor)) {
    exact.scale *= constant->getZExtValue();
  } else {
    exact.value = emit.CreateMul(exact.value, factor);
  }
  return exact;
}

}  // namespace

ExactValues::ExactValues(ArrayRef<Value*> addresses) {
  SetVector<Value*> slice(addresses.begin(), addresses.end());
  DenseMap<Value*, SmallVector<Value*, 2>> dependents;
  std::vector<Value*> pending;
  for (size_t i = 0; i < slice.size(); ++i) {
    auto* instruction = dyn_cast<Instruction>(slice[i]);
    if (instruction == nullptr) continue;
    if (is_source(*instruction)) pending.push_back(instruction);
    for (Value* input : inputs_of(*instruction)) {
      slice.insert(input);
      dependents[input].push_back(instruction);
    }
  }
  while (!pending.empty()) {
    Value* value = pending.back();
    pending.pop_back();
    if (suspects_.insert(value).second) append_range(pending, dependents.lookup(value));
  }
}

// The exact value, taken as signed.
ConstantRange ExactValues::range_of(Value* value, unsigned depth) {
  if (const auto* constant = dyn_cast<ConstantInt>(value)) return constant->getValue().sext(64);
  const ConstantRange any = ConstantRange::getFull(value->getType()->getIntegerBitWidth());
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr || depth == kMaxRangeDepth) return any.signExtend(64);
  if (const auto known = ranges_.find(value); known != ranges_.end()) return known->second;

  const auto operand = [&](unsigned index) {
    return range_of(instruction->getOperand(index), depth + 1);
  };
  const StringRef name = callee_name(value);
  ConstantRange range = any.signExtend(64);
  if (name == "__wf_thread_index" || name == "__wf_block_size" || name == kThread) {
    range = below(abi::kMaxBlockThreads + 1);
  } else if (name == "__wf_block_index" || name == "__wf_grid_size") {
    range = below(1U << 31);
  } else if (is_arithmetic(*instruction) && mark_of(*instruction, kSourceMark) != 0) {
    range = operand(0).binaryOp(cast<BinaryOperator>(value)->getOpcode(), operand(1));
  } else if (isa<ZExtInst, SExtInst, TruncInst>(value) &&
             instruction->getOperand(0)->getType()->getIntegerBitWidth() <= 64 &&
             fits_either_way(operand(0)) && any.getBitWidth() >= 32) {
    range = operand(0);
  } else if (isa<ZExtInst>(value)) {
    range = below(uint64_t{1} << instruction->getOperand(0)->getType()->getIntegerBitWidth());
  } else if (match(value, m_And(m_Value(), m_NonNegative())) ||
             match(value, m_URem(m_Value(), m_NonNegative()))) {
    range = below(cast<ConstantInt>(instruction->getOperand(1))->getZExtValue() + 1);
  } else if ((instruction->isIntDivRem() || instruction->isShift()) &&
             instruction->getOpcode() != Instruction::Shl && fits_either_way(operand(0)) &&
             fits_either_way(operand(1))) {
    range = below(operand(0).getUnsignedMax().getZExtValue() + 1);
  }
  return ranges_.try_emplace(value, range).first->second;
}

bool ExactValues::is_source(Instruction& instruction) {
  if (!is_narrow(&instruction) || mark_of(instruction, kSourceMark) == 0) return false;
  if (isa<TruncInst>(instruction)) {
    return is_wide(instruction.getOperand(0)) && !unpacks(instruction) &&
           !fits_either_way(range_of(instruction.getOperand(0)));
  }
  return is_arithmetic(instruction) && !is_guarded_increment(instruction) &&
         !fits_either_way(range_of(&instruction));
}

SmallVector<Value*, 2> ExactValues::inputs_of(Instruction& instruction) {
  if (!is_narrow(&instruction) && !is_wide(&instruction)) return {};
  SmallVector<Value*, 2> inputs;
  if (isa<PHINode, GetElementPtrInst>(instruction) || is_source(instruction) ||
      (is_wide(&instruction) &&
       (is_arithmetic(instruction) ||
        isa<SExtInst, ZExtInst, PtrToIntInst, IntToPtrInst, AddrSpaceCastInst, FreezeInst>(
            instruction)))) {
    append_range(inputs, instruction.operand_values());
  } else if (isa<SelectInst>(instruction)) {
    append_range(inputs, drop_begin(instruction.operand_values()));
  } else if (match(&instruction, m_IDiv(m_Value(), m_Value()))) {
    inputs.push_back(instruction.getOperand(0));
  }
  erase_if(inputs, [](Value* input) { return !is_narrow(input) && !is_wide(input); });
  return inputs;
}

Value* ExactValues::widened(Emitter& emit, Value* value) {
  return may_wrap(value) ? of(value).value : emit.CreateSExt(value, emit.getInt64Ty());
}

Value* ExactValues::doubt_if_unsigned(Emitter& emit, Value* value) {
  if (may_wrap(value)) return of(value).doubt;
  return fits_either_way(range_of(value)) ? emit.getInt32(0) : value;
}

Exact ExactValues::as_choice(Emitter& emit, Value* value) {
  if (is_narrow(value)) return {widened(emit, value), 1, doubt_if_unsigned(emit, value)};
  const Exact exact = of(value);
  return {scaled(emit, exact), 1, exact.doubt};
}

Exact ExactValues::of(Value* value) {
  LLVMContext& context = value->getContext();
  if (!may_wrap(value)) {
    return {ConstantInt::get(Type::getInt64Ty(context), 0), 1,
            ConstantInt::get(Type::getInt32Ty(context), 0)};
  }
  if (const auto known = known_.find(value); known != known_.end()) return known->second;
  if (auto* phi = dyn_cast<PHINode>(value)) return of_phi(*phi);

  auto& instruction = *cast<Instruction>(value);
  Emitter emit(instruction.getNextNode());
  Exact exact;
  if (auto* select = dyn_cast<SelectInst>(value)) {
    const Exact yes = as_choice(emit, select->getTrueValue());
    const Exact no = as_choice(emit, select->getFalseValue());
    exact = {emit.CreateSelect(select->getCondition(), yes.value, no.value), 1,
             emit.CreateSelect(select->getCondition(), yes.doubt, no.doubt)};
  } else {
    exact = is_narrow(value) ? of_narrow(emit, instruction) : of_wide(emit, instruction);
  }
  return known_[value] = exact;
}

// Loads stand in until close_cycles(), as simplification would misread a phi that is half built.
Exact ExactValues::of_phi(PHINode& phi) {
  Emitter emit(&*phi.getParent()->getFirstInsertionPt());
  open_phis_.push_back(&phi);
  Value* nowhere = ConstantPointerNull::get(emit.getPtrTy());
  return known_[&phi] = {emit.CreateLoad(emit.getInt64Ty(), nowhere), 1,
                         emit.CreateLoad(emit.getInt32Ty(), nowhere)};
}

void ExactValues::close_cycles() {
  std::vector<std::pair<Value*, PHINode*>> replacements;
  while (!open_phis_.empty()) {
    PHINode* phi = open_phis_.pop_back_val();
    PHINode* value = Emitter(phi).CreatePHI(known_[phi].value->getType(), 0);
    PHINode* doubt = Emitter(phi).CreatePHI(known_[phi].doubt->getType(), 0);
    SmallDenseMap<BasicBlock*, Exact> from;  // A switch may come twice from one block.
    for (const auto [incoming, block] : zip(phi->incoming_values(), phi->blocks())) {
      Emitter emit(block->getTerminator());
      if (!from.contains(block)) from[block] = as_choice(emit, incoming);
      value->addIncoming(from[block].value, block);
      doubt->addIncoming(from[block].doubt, block);
    }
    replacements.emplace_back(known_[phi].value, value);
    replacements.emplace_back(known_[phi].doubt, doubt);
  }
  for (const auto& [stand_in, phi] : replacements) replace(cast<Instruction>(stand_in), phi);
}

Exact ExactValues::of_narrow(Emitter& emit, Instruction& instruction) {
  Value* a = instruction.getOperand(0);
  if (isa<TruncInst>(instruction)) {
    return {emit.CreateAdd(a, scaled(emit, of(a))), 1, of(a).doubt};
  }
  const bool sign = is_signed(instruction);
  if (instruction.isIntDivRem()) {
    // A division of 64 bits would be slow. Any difference that is not zero does as well.
    const Exact dividend = extended(emit, a, sign);
    return {
        emit.CreateAdd(emit.CreateIntCast(&instruction, emit.getInt64Ty(), sign), dividend.value),
        1, dividend.doubt};
  }
  Value* b = instruction.getOperand(1);
  const auto doubt = [&](Value* value) {
    return sign ? of(value).doubt : doubt_if_unsigned(emit, value);
  };
  return {emit.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), widened(emit, a),
                           widened(emit, b)),
          1, emit.CreateOr(doubt(a), doubt(b))};
}

Exact ExactValues::extended(Emitter& emit, Value* narrow, bool is_signed) {
  const Exact exact = of(narrow);
  if (!may_wrap(narrow)) return exact;
  return {emit.CreateSub(exact.value, emit.CreateIntCast(narrow, emit.getInt64Ty(), is_signed)), 1,
          exact.doubt};
}

Exact ExactValues::of_wide(Emitter& emit, Instruction& instruction) {
  Value* a = instruction.getOperand(0);
  if (is_narrow(a)) return extended(emit, a, isa<SExtInst>(instruction));
  Exact exact = of(a);
  if (auto* offset = dyn_cast<GetElementPtrInst>(&instruction)) {
    SmallMapVector<Value*, APInt, 4> indices;
    APInt constant(64, 0);
    offset->collectOffset(instruction.getDataLayout(), 64, indices, constant);
    for (const auto& [index, scale] : indices) {
      const Exact part = is_narrow(index) ? extended(emit, index, true) : of(index);
      exact = sum(emit, exact, times(emit, part, emit.getInt(scale)));
    }
    return exact;
  }
  if (!is_arithmetic(instruction)) return exact;
  Value* b = instruction.getOperand(1);
  switch (instruction.getOpcode()) {
    case Instruction::Add: return sum(emit, exact, of(b));
    case Instruction::Sub: return sum(emit, exact, times(emit, of(b), emit.getInt64(-1)));
    case Instruction::Mul: return sum(emit, times(emit, exact, b), times(emit, of(b), a));
    default: return times(emit, exact, emit.CreateShl(emit.getInt64(1), b));
  }
}

}  // namespace warpfuzz::compiler
