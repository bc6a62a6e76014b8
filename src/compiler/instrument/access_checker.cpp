#include "compiler/instrument/access_checker.hpp"

#include "compiler/lower/pointers.hpp"

namespace warpfuzz::compiler {

using namespace llvm;

bool AccessChecker::is_declaration(Value* source) {
  return base_of(source)->getName() == kUnwritten;
}

void AccessChecker::finish() {
  taints_.close_cycles();
  for (const auto& [old, value] : replaced_) {
    if (value != nullptr) old->replaceAllUsesWith(value);
  }
  for (const auto& [old, value] : replaced_) old->eraseFromParent();
  check_indices(program_, function_, std::move(accesses_));
}

Value* AccessChecker::call_for_access(Emitter& emit, StringRef name, ArrayRef<Value*> arguments,
                                      Value* bytes,
                                      ArrayRef<std::pair<Value*, abi::Access>> pointers,
                                      Type* result) {
  CallInst* call = emit.call_for_thread(name, arguments, result);
  for (const auto [pointer, flags] : pointers) {
    const auto site = static_cast<abi::Access>(cast<ConstantInt>(arguments[0])->getZExtValue());
    accesses_.push_back({call, pointer, bytes, site | flags});
  }
  return call;
}

Value* AccessChecker::site(Emitter& emit, const Instruction& instruction, abi::Access flags) {
  return emit.getInt32(program_.sites.of(instruction) | flags);
}

Value* AccessChecker::undefined(Emitter& emit, const Instruction& instruction, uint64_t slot,
                                uint64_t bytes) {
  return emit.getInt64(abi::taint_origin(slot, program_.sites.of(instruction)) |
                       abi::byte_mask(bytes));
}

void AccessChecker::check_written(Emitter& emit, const Instruction& user, Value* value,
                                  abi::Use use) {
  if (taints_.is_clean(value)) return;
  emit.call_for_thread("__wf_check_written", {site(emit, user), taints_.rough(value),
                                              emit.getInt32(static_cast<uint32_t>(use))});
}

SmallVector<Value*> AccessChecker::locate(Emitter& emit, const Instruction& access,
                                          Value* pointer) {
  check_written(emit, access, pointer, abi::Use::kAddress);
  return {emit.to_bits(base_of(pointer)), emit.to_bits(pointer)};
}

const NamedStorage* AccessChecker::local_of(Value* pointer) const {
  const uint64_t index = constant_slot(base_of(pointer)).value_or(0) - abi::kFirstLocalSlot;
  return kernel_ != nullptr && index < kernel_->locals.size() ? &kernel_->locals[index] : nullptr;
}

Value* AccessChecker::position_of(Emitter& emit, const NamedStorage& local) const {
  return emit.CreateAdd(
      emit.CreateMul(emit.to_bits(emit.thread()), emit.getInt64(kernel_->local_bytes)),
      emit.getInt64(local.offset));
}

Value* AccessChecker::emit_access(Emitter& emit, Instruction& access, ArrayRef<Value*> stored) {
  Value* pointer = getLoadStorePointerOperand(&access);
  const uint64_t bytes = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  const abi::Access special = mark_of(access, kAccessMark);
  const abi::Access flags = special | (stored.empty() ? 0 : abi::kWrite) |
                            Log2(getLoadStoreAlignment(&access)) << abi::kAlignmentShift;
  SmallVector<Value*> arguments{site(emit, access, flags)};
  append_range(arguments, locate(emit, access, pointer));

  std::string name = stored.empty() ? "__wf_load" : "__wf_store";
  if (const NamedStorage* local = local_of(pointer)) {
    name += "_local_" + std::to_string(bytes);
    arguments.append({emit.getInt64(local->bytes), position_of(emit, *local)});
  } else if (special != 0) {
    arguments.push_back(emit.getInt64(bytes));
  } else {
    name +=
        (abi::is_shared_slot(constant_slot(base_of(pointer)).value_or(0)) ? "_shared_" : "_any_") +
        std::to_string(bytes);
  }
  append_range(arguments, stored);
  return call_for_access(emit, name, arguments, emit.getInt64(bytes), {{pointer, 0}},
                         stored.empty() ? loaded_type(emit) : nullptr);
}

Type* AccessChecker::loaded_type(Emitter& emit) {
  return StructType::get(emit.getInt64Ty(), emit.getInt64Ty());
}

void AccessChecker::take_loaded(Emitter& emit, Instruction& instruction, Value* loaded) {
  taints_.set(&instruction, {emit.CreateExtractValue(loaded, 1)});
  replaced_.emplace_back(&instruction,
                         emit.from_bits(emit.CreateExtractValue(loaded, 0), instruction.getType()));
}

void AccessChecker::take_undefined(Emitter& emit, Instruction& instruction, uint64_t slot) {
  taints_.set(&instruction,
              {undefined(emit, instruction, slot,
                         instruction.getDataLayout().getTypeStoreSize(instruction.getType()))});
  replaced_.emplace_back(&instruction, Constant::getNullValue(instruction.getType()));
}

void AccessChecker::visit_range(Emitter& emit, MemIntrinsic& range) {
  auto* copy = dyn_cast<MemTransferInst>(&range);
  const bool declares = copy != nullptr && is_declaration(copy->getRawSource());
  Value* bytes = emit.to_bits(range.getLength());
  const NamedStorage* local = local_of(range.getRawDest());
  replaced_.emplace_back(&range, nullptr);
  if (declares && local != nullptr && bytes == emit.getInt64(local->bytes)) {
    emit.call("__wf_declare_local", {emit.block(), position_of(emit, *local), bytes,
                                     undefined(emit, range, local->slot, 0)});
    return;
  }
  check_written(emit, range, range.getLength(), abi::Use::kAddress);
  SmallVector<Value*> arguments{site(emit, range)};
  append_range(arguments, locate(emit, range, range.getRawDest()));
  SmallVector<std::pair<Value*, abi::Access>> pointers{{range.getRawDest(), abi::kWrite}};
  if (declares) {
    arguments.append({bytes, emit.getInt64(0), undefined(emit, range, abi::kFirstLocalSlot, 1)});
  } else if (copy == nullptr) {
    arguments.append(
        {bytes, emit.to_bits(range.getArgOperand(1)), taints_.of(range.getArgOperand(1))});
  } else {
    append_range(arguments, locate(emit, range, copy->getRawSource()));
    arguments.push_back(bytes);
    pointers.emplace_back(copy->getRawSource(), 0);
  }
  call_for_access(emit, pointers.size() == 2 ? "__wf_copy" : "__wf_set", arguments, bytes,
                  pointers);
}

}  // namespace warpfuzz::compiler
