#include "compiler/split/widener.hpp"

#include <llvm/ADT/SmallVectorExtras.h>

namespace warpfuzz::compiler {

using namespace llvm;

namespace {

constexpr Intrinsic::ID kElementwise[] = {Intrinsic::fabs,   Intrinsic::fma,  Intrinsic::maxnum,
                                          Intrinsic::minnum, Intrinsic::smax, Intrinsic::smin,
                                          Intrinsic::umax,   Intrinsic::umin};

bool is_scalar(const Type* type) {
  return type->isPointerTy() || type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

Type* widen(Type* type) { return FixedVectorType::get(type, Widener::kLanes); }

// Which of the block's arrays a pointer leads into. The frame's are apart from its own.
std::pair<bool, int64_t> array_of(Value* pointer) {
  int64_t offset = 0;
  while (auto* step = dyn_cast<GetElementPtrInst>(pointer)) {
    SmallMapVector<Value*, APInt, 4> indices;
    APInt constant(64, 0);
    step->collectOffset(step->getDataLayout(), 64, indices, constant);
    offset += constant.getSExtValue();
    pointer = step->getPointerOperand();
  }
  return {isa<Argument>(pointer), offset};
}

}  // namespace

std::optional<int64_t> Widener::stride_of(Value* value) const {
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction == nullptr) return value == thread_ ? 1 : 0;
  if (const auto known = strides_.find(value); known != strides_.end()) return known->second;
  const std::optional<int64_t> stride = find_stride(*instruction);
  return strides_[value] = stride;
}

std::optional<int64_t> Widener::find_stride(Instruction& instruction) const {
  if (isa<PHINode>(instruction) ||
      (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction))) {
    return std::nullopt;
  }
  const auto is_uniform = [&](Value* operand) { return stride_of(operand) == 0; };
  if (all_of(instruction.operand_values(), is_uniform)) return 0;
  if (instruction.getOperand(0) == thread_ && isa<ZExtInst, SExtInst>(instruction)) return 1;
  if (isa<ZExtInst>(instruction)) {
    // The index of a thread's y or z coordinate.
    auto* sum = dyn_cast<BinaryOperator>(instruction.getOperand(0));
    if (sum != nullptr && sum->getOpcode() == Instruction::Add && sum->getOperand(1) == thread_ &&
        isa<Constant>(sum->getOperand(0))) {
      return 1;
    }
  }
  auto* address = dyn_cast<GetElementPtrInst>(&instruction);
  if (address == nullptr) return std::nullopt;
  SmallMapVector<Value*, APInt, 4> indices;
  APInt constant(64, 0);
  address->collectOffset(instruction.getDataLayout(), 64, indices, constant);
  std::optional<int64_t> stride = stride_of(address->getPointerOperand());
  for (const auto& [index, scale] : indices) {
    const std::optional<int64_t> part = stride_of(index);
    if (!stride || !part) return std::nullopt;
    *stride += *part * scale.getSExtValue();
  }
  return stride;
}

bool Widener::is_array(Value* pointer, Type* element) const {
  return stride_of(pointer) == emit_.module().getDataLayout().getTypeAllocSize(element);
}

bool Widener::can_widen(Instruction& instruction) const {
  if (isa<BranchInst, ReturnInst>(instruction)) return true;
  if (!all_of(instruction.operands(), [](Value* operand) { return is_scalar(operand->getType()); }))
    return false;
  if (auto* store = dyn_cast<StoreInst>(&instruction)) {
    // The other kind is the flag of a block that has been covered.
    return is_array(store->getPointerOperand(), store->getAccessType()) ||
           all_of(store->operands(), IsaPred<Constant>);
  }
  if (!is_scalar(instruction.getType())) return false;
  if (auto* read = dyn_cast<LoadInst>(&instruction)) {
    // A lane reads whether it takes that path or not, so the address must be good for any.
    Value* pointer = read->getPointerOperand();
    return stride_of(pointer) == 0 || is_array(pointer, read->getType()) ||
           (!is_invariant_load(read) && getUnderlyingObject(pointer) == block_);
  }
  if (auto* call = dyn_cast<CallInst>(&instruction))
    return is_contained(kElementwise, call->getIntrinsicID());
  if (instruction.isIntDivRem())
    return isa<Constant>(instruction.getOperand(1)) && isSafeToSpeculativelyExecute(&instruction);
  return instruction.getOpcode() != Instruction::FRem &&
         isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst, PHINode,
             GetElementPtrInst>(instruction);
}

void Widener::start(Value* block, Value* first_thread) {
  first_[block_] = block;
  first_[thread_] = first_thread;
  wide_[thread_] = emit_.CreateAdd(emit_.CreateVectorSplat(kLanes, first_thread),
                                   emit_.CreateStepVector(widen(first_thread->getType())));
}

Value* Widener::first(Value* value) {
  if (isa<Constant>(value)) return value;
  if (Value* known = first_.lookup(value)) return known;
  Instruction* copy = cast<Instruction>(value)->clone();
  for (Use& operand : copy->operands()) operand.set(first(operand));
  copy->dropPoisonGeneratingAnnotations();
  return first_[value] = emit_.Insert(copy);
}

Value* Widener::wide(Value* value) {
  if (Value* known = wide_.lookup(value)) return known;
  Value* splat = emit_.CreateVectorSplat(kLanes, first(value));
  return wide_[value] = splat;
}

// A flag takes a byte in memory, and a bit in a vector.
Value* Widener::load_array(Value* pointer, Type* element) {
  Type* stored = element->isIntegerTy(1) ? emit_.getInt8Ty() : element;
  return emit_.CreateTruncOrBitCast(
      emit_.CreateAlignedLoad(widen(stored), first(pointer), Align(1)), widen(element));
}

Value* Widener::load(LoadInst& load) {
  Value* pointer = load.getPointerOperand();
  if (!is_array(pointer, load.getType())) {
    return emit_.CreateMaskedGather(widen(load.getType()), wide(pointer), Align(1));
  }
  Value* value = load_array(pointer, load.getType());
  for (const auto& [store, mask] : stores_) {
    if (store->getAccessType() == load.getType() &&
        array_of(store->getPointerOperand()) == array_of(pointer)) {
      value = emit_.CreateSelect(mask, wide(store->getValueOperand()), value);
    }
  }
  return value;
}

void Widener::run(Instruction& instruction, Value* mask) {
  if (auto* store = dyn_cast<StoreInst>(&instruction)) return stores_.push_back({store, mask});
  if (stride_of(&instruction) == 0) return;
  Value* result = nullptr;
  if (auto* read = dyn_cast<LoadInst>(&instruction)) {
    result = load(*read);
  } else if (auto* call = dyn_cast<CallInst>(&instruction)) {
    result =
        emit_.CreateIntrinsic(widen(call->getType()), call->getIntrinsicID(),
                              map_to_vector(call->args(), [&](Value* each) { return wide(each); }));
  } else {
    Instruction* copy = instruction.clone();
    for (Use& operand : copy->operands()) operand.set(wide(operand));
    copy->mutateType(widen(instruction.getType()));
    copy->dropPoisonGeneratingAnnotations();
    result = emit_.Insert(copy);
    // Lanes off the path may shift by too much, which must not spoil the masks.
    if (copy->isShift() && !isa<Constant>(instruction.getOperand(1)))
      result = emit_.CreateFreeze(result);
  }
  wide_[&instruction] = result;
}

void Widener::merge(PHINode& phi, function_ref<Value*(BasicBlock*)> lanes_from) {
  Value* merged = nullptr;
  for (const auto [value, from] : zip(phi.incoming_values(), phi.blocks())) {
    Value* lanes = lanes_from(from);
    if (lanes == nullptr) continue;
    merged = merged == nullptr ? wide(value) : emit_.CreateSelect(lanes, wide(value), merged);
  }
  wide_[&phi] = merged;
}

void Widener::commit_stores() {
  for (const auto& [store, mask] : stores_) {
    Value* pointer = store->getPointerOperand();
    Value* value = store->getValueOperand();
    if (stride_of(pointer) == 0) {
      Value* old = emit_.CreateLoad(value->getType(), pointer);
      emit_.CreateStore(emit_.CreateSelect(emit_.CreateOrReduce(mask), value, old), pointer);
      continue;
    }
    Value* blended = emit_.CreateSelect(mask, wide(value), load_array(pointer, value->getType()));
    if (value->getType()->isIntegerTy(1))
      blended = emit_.CreateZExt(blended, widen(emit_.getInt8Ty()));
    emit_.CreateAlignedStore(blended, first(pointer), Align(1));
  }
}

}  // namespace warpfuzz::compiler
