#include "compiler/instrument/taint.hpp"

#include "abi/memory.hpp"

namespace warpfuzz::compiler {

using namespace llvm;

namespace {

bool is_zero(const Value* taint) {
  return isa<Constant>(taint) && cast<Constant>(taint)->isNullValue();
}

uint64_t bytes_of(Emitter& emit, Type* type) {
  return type->isAggregateType() ? abi::kTaintBytes
                                 : emit.module().getDataLayout().getTypeStoreSize(type);
}

Value* mask_of(Emitter& emit, Value* taint) { return emit.CreateAnd(taint, abi::kTaintMask); }
Value* is_tainted(Emitter& emit, Value* taint) {
  return emit.CreateIsNotNull(mask_of(emit, taint));
}

// The origin and flags of `taint` with the bytes in `mask`, as far as they are in a `type`.
Value* with_mask(Emitter& emit, Value* taint, Value* mask, Type* type) {
  if (is_zero(taint)) return taint;
  return emit.CreateOr(emit.CreateAnd(taint, ~abi::kTaintMask),
                       emit.CreateAnd(mask, abi::byte_mask(bytes_of(emit, type))));
}

Value* first_tainted(Emitter& emit, Value* a, Value* b) {
  return is_zero(b) ? a : emit.CreateSelect(is_tainted(emit, a), a, b);
}

Value* merge(Emitter& emit, Value* a, Value* b) {
  return is_zero(b) ? a
                    : emit.CreateSelect(is_tainted(emit, a),
                                        emit.CreateOr(a, emit.CreateAnd(b, abi::kMergedBits)), b);
}

Value* as_computed(Emitter& emit, Value* taint, Type* type) {
  return emit.CreateSelect(
      is_tainted(emit, taint),
      emit.CreateOr(taint, abi::kComputed | abi::byte_mask(bytes_of(emit, type))),
      emit.getInt64(0));
}

// A bit for each byte of `value` that is not zero.
Value* nonzero_bytes(Emitter& emit, Value* value) {
  const unsigned bytes = bytes_of(emit, value->getType());
  if (const auto* constant = dyn_cast<ConstantInt>(value)) {
    uint64_t mask = 0;
    for (unsigned i = 0; i < std::min(bytes, abi::kTaintBytes); ++i) {
      mask |= static_cast<uint64_t>(
                  constant->getValue().zext(8 * bytes).extractBitsAsZExtValue(8, 8 * i) != 0)
              << i;
    }
    return emit.getInt64(mask);
  }
  Value* bits = emit.to_bits(value, 8 * bytes);
  if (bytes > 1) bits = emit.CreateBitCast(bits, FixedVectorType::get(emit.getInt8Ty(), bytes));
  return emit.to_bits(emit.CreateIsNotNull(bits));
}

// Elements of whole bytes, all of which a taint has bits for.
uint64_t element_bytes(Emitter& emit, Type* vector) {
  const uint64_t bits = emit.module().getDataLayout().getTypeSizeInBits(vector->getScalarType());
  return bits % 8 == 0 ? bits / 8 : 0;
}

}  // namespace

unsigned Taints::leaf_count(Type* type) {
  if (type->isArrayTy())
    return type->getArrayNumElements() * leaf_count(type->getArrayElementType());
  if (!type->isStructTy()) return type->isVoidTy() ? 0 : 1;
  unsigned count = 0;
  for (Type* member : type->subtypes()) count += leaf_count(member);
  return count;
}

Taints::Taints(Function& function, function_ref<bool(const Value&)> is_source) {
  std::vector<const Value*> pending;
  const auto suspect = [&](const Value& value) {
    if (!value.getType()->isVoidTy() && suspects_.insert(&value).second) pending.push_back(&value);
  };
  for (const Argument& argument : function.args()) suspect(argument);
  for (const Instruction& instruction : instructions(function)) {
    if (is_source(instruction)) suspect(instruction);
  }
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    for (const User* user : value->users()) {
      if (!cast<Instruction>(user)->mayReadOrWriteMemory()) suspect(*user);
    }
  }
}

Taints::Leaves Taints::leaves_of(Value* value) const {
  if (const auto known = exact_.find(value); known != exact_.end()) return known->second;
  return Leaves(leaf_count(value->getType()),
                ConstantInt::get(Type::getInt64Ty(value->getContext()), 0));
}

Value* Taints::rough(Value* value) const {
  const auto known = rough_.find(value);
  return known != rough_.end() ? known->second : of(value);
}

Value* Taints::is_clean_zero(Emitter& emit, Value* value) const {
  return emit.CreateAnd(
      emit.CreateIsNull(emit.to_bits(value, 8 * bytes_of(emit, value->getType()))),
      emit.CreateNot(is_tainted(emit, rough(value))));
}

void Taints::compute(Instruction& instruction, Adjust adjust) {
  Emitter emit(instruction.getNextNode());
  Value* taint = emit.getInt64(0);
  for (Value* operand : reverse(instruction.operand_values())) {
    if (!is_clean(operand) && leaf_count(operand->getType()) != 0)
      taint = first_tainted(emit, rough(operand), taint);
  }
  const unsigned opcode = instruction.getOpcode();
  if (opcode == Instruction::Mul) {
    // Multiplying by a flag is a way to choose. With reals it is not: zero times NaN is NaN.
    Value* either = emit.CreateOr(is_clean_zero(emit, instruction.getOperand(0)),
                                  is_clean_zero(emit, instruction.getOperand(1)));
    taint = emit.CreateSelect(either, emit.getInt64(0), taint);
  }
  if (adjust) taint = adjust(emit, taint);
  rough_[&instruction] = taint;
  Value* exact = as_computed(emit, taint, instruction.getType());
  // Adding zero moves a value. Only a store can tell, so only there is it worth the instructions.
  if ((opcode == Instruction::Add || opcode == Instruction::FAdd) &&
      any_of(instruction.users(), IsaPred<StoreInst>)) {
    for (const unsigned side : {0, 1}) {
      exact = emit.CreateSelect(is_clean_zero(emit, instruction.getOperand(side)),
                                of(instruction.getOperand(1 - side)), exact);
    }
  }
  set(&instruction, Leaves(leaf_count(instruction.getType()), exact));
}

Value* Taints::mask_bytes(Emitter& emit, BinaryOperator& logic) const {
  Value* taint = emit.getInt64(0);
  for (const unsigned side : {0, 1}) {
    Value* own = of(logic.getOperand(side));
    Value* other = logic.getOperand(1 - side);
    if (is_zero(own)) continue;
    // Clearing a bit field to write it leaves its bytes partly written.
    const bool clears_field = isa<ConstantInt>(other) && logic.hasOneUse() &&
                              cast<Instruction>(logic.user_back())->getOpcode() == Instruction::Or;
    Value* passed = nullptr;
    if (logic.getOpcode() == Instruction::Or) {
      passed = emit.CreateNot(nonzero_bytes(emit, other));
    } else {
      passed = clears_field ? emit.CreateNot(nonzero_bytes(emit, emit.CreateNot(other)))
                            : nonzero_bytes(emit, other);
    }
    taint = merge(
        emit,
        emit.CreateAnd(own, emit.CreateOr(emit.CreateOr(passed, of(other)), ~abi::kTaintMask)),
        taint);
  }
  return taint;
}

Value* Taints::shift_bytes(Emitter& emit, BinaryOperator& shift) const {
  Value* taint = of(shift.getOperand(0));
  Value* amount = emit.CreateAnd(emit.to_bits(shift.getOperand(1)), 8 * abi::kTaintBytes * 2 - 1);
  const auto shifted = [&](unsigned rounding) {
    Value* bytes = emit.CreateLShr(emit.CreateAdd(amount, emit.getInt64(rounding)), 3);
    return emit.CreateBinOp(
        shift.getOpcode() == Instruction::Shl ? Instruction::Shl : Instruction::LShr,
        mask_of(emit, taint), bytes);
  };
  // Bits that leave the top of a right shift's source are no reason to call the lowest byte
  // written.
  Value* mask =
      shift.getOpcode() == Instruction::Shl ? emit.CreateAnd(shifted(0), shifted(7)) : shifted(0);
  return first_tainted(emit, as_computed(emit, rough(shift.getOperand(1)), shift.getType()),
                       with_mask(emit, taint, mask, shift.getType()));
}

Value* Taints::move_elements(Emitter& emit, Instruction& instruction) const {
  Value* vector = instruction.getOperand(0);
  const uint64_t bytes = element_bytes(emit, vector->getType());
  if (bytes == 0) return nullptr;
  const auto place = [&](Value* index) {
    return emit.CreateBinaryIntrinsic(Intrinsic::umin,
                                      emit.CreateMul(emit.to_bits(index), emit.getInt64(bytes)),
                                      emit.getInt64(abi::kTaintBytes));
  };
  const auto take = [&](Value* from, Value* index) {
    return with_mask(emit, of(from), emit.CreateLShr(mask_of(emit, of(from)), place(index)),
                     vector->getType()->getScalarType());
  };
  const auto put = [&](Value* into, Value* element, Value* index) {
    Value* hole = emit.CreateAnd(emit.CreateShl(emit.getInt64(abi::byte_mask(bytes)), place(index)),
                                 abi::kTaintMask);
    Value* moved = with_mask(emit, element, emit.CreateShl(mask_of(emit, element), place(index)),
                             instruction.getType());
    return merge(emit, moved, emit.CreateAnd(into, emit.CreateNot(hole)));
  };
  if (isa<ExtractElementInst>(instruction)) return take(vector, instruction.getOperand(1));
  if (isa<InsertElementInst>(instruction))
    return put(of(vector), of(instruction.getOperand(1)), instruction.getOperand(2));

  const int count = cast<FixedVectorType>(vector->getType())->getNumElements();
  Value* taint = emit.getInt64(0);
  for (const auto [index, source] :
       enumerate(cast<ShuffleVectorInst>(instruction).getShuffleMask())) {
    if (source >= 0)
      taint =
          put(taint, take(instruction.getOperand(source / count), emit.getInt64(source % count)),
              emit.getInt64(index));
  }
  return taint;
}

Value* Taints::move(Emitter& emit, Instruction& instruction) const {
  const bool scalar = !instruction.getType()->isVectorTy();
  switch (instruction.getOpcode()) {
    case Instruction::AddrSpaceCast:
    case Instruction::BitCast: return of(instruction.getOperand(0));
    case Instruction::IntToPtr:
    case Instruction::PtrToInt:
    case Instruction::SExt:
    case Instruction::Trunc:
    case Instruction::ZExt: {
      if (!scalar) return nullptr;
      const uint64_t kept = std::min(bytes_of(emit, instruction.getType()),
                                     bytes_of(emit, instruction.getOperand(0)->getType()));
      return emit.CreateAnd(of(instruction.getOperand(0)), ~abi::kTaintMask | abi::byte_mask(kept));
    }
    case Instruction::And:
    case Instruction::Or:
      return element_bytes(emit, instruction.getType()) != 0 || scalar
                 ? mask_bytes(emit, cast<BinaryOperator>(instruction))
                 : nullptr;
    case Instruction::AShr:
    case Instruction::LShr:
    case Instruction::Shl:
      return scalar ? shift_bytes(emit, cast<BinaryOperator>(instruction)) : nullptr;
    case Instruction::ExtractElement:
    case Instruction::InsertElement:
    case Instruction::ShuffleVector: return move_elements(emit, instruction);
    default: return nullptr;
  }
}

void Taints::move_members(Instruction& instruction) {
  auto* insert = dyn_cast<InsertValueInst>(&instruction);
  Leaves leaves = leaves_of(instruction.getOperand(0));
  Type* type = instruction.getOperand(0)->getType();
  unsigned first = 0;
  for (const unsigned index : insert != nullptr
                                  ? insert->getIndices()
                                  : cast<ExtractValueInst>(instruction).getIndices()) {
    for (unsigned i = 0; i < index; ++i)
      first += leaf_count(ExtractValueInst::getIndexedType(type, i));
    type = ExtractValueInst::getIndexedType(type, index);
  }
  if (insert == nullptr)
    return set(&instruction, Leaves(ArrayRef(leaves).slice(first, leaf_count(type))));
  copy(leaves_of(insert->getInsertedValueOperand()), leaves.begin() + first);
  set(&instruction, leaves);
}

void Taints::choose(Emitter& emit, SelectInst& select) {
  Value* doubt = as_computed(emit, rough(select.getCondition()), select.getType());
  Leaves leaves;
  for (const auto [yes, no] :
       zip(leaves_of(select.getTrueValue()), leaves_of(select.getFalseValue()))) {
    leaves.push_back(first_tainted(emit, doubt, emit.CreateSelect(select.getCondition(), yes, no)));
  }
  set(&select, leaves);
}

void Taints::propagate(Instruction& instruction) {
  if (is_clean(&instruction)) return;
  Emitter emit(&instruction);
  auto* select = dyn_cast<SelectInst>(&instruction);
  if (auto* phi = dyn_cast<PHINode>(&instruction)) {
    Leaves leaves(leaf_count(phi->getType()));
    for (Value*& leaf : leaves)
      leaf = emit.CreatePHI(emit.getInt64Ty(), phi->getNumIncomingValues());
    set(phi, leaves);
    phis_.push_back(phi);
  } else if (select != nullptr && !select->getCondition()->getType()->isVectorTy()) {
    choose(emit, *select);
  } else if (isa<ExtractValueInst, InsertValueInst>(instruction)) {
    move_members(instruction);
  } else if (isa<FreezeInst>(instruction)) {
    set(&instruction, leaves_of(instruction.getOperand(0)));
  } else if (Value* moved = move(emit, instruction)) {
    set(&instruction, {moved});
  } else {
    compute(instruction);
  }
}

void Taints::close_cycles() {
  for (PHINode* phi : phis_) {
    const Leaves own = leaves_of(phi);
    for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
      for (const auto [leaf, incoming] : zip(own, leaves_of(value)))
        cast<PHINode>(leaf)->addIncoming(incoming, block);
    }
  }
}

}  // namespace warpfuzz::compiler
