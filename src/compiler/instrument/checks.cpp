// Replaces accesses, exchanges and calls by checked ones that carry taint, and checks the places
// where an unwritten value matters.
#include "compiler/emitter.hpp"
#include "compiler/instrument/passes.hpp"
#include "compiler/instrument/reals.hpp"
#include "compiler/instrument/taint.hpp"
#include "compiler/lower/pointers.hpp"

namespace warpfuzz::compiler {

using namespace llvm;

namespace {

bool brings_taint(const Value& value) {
  if (isa<LoadInst>(value)) return !is_invariant_load(&value);
  const auto* call = dyn_cast<CallInst>(&value);
  return call != nullptr &&
         (calls_helper(*call) || callee_name(call) == "__wf_peer_value" ||
          callee_name(call) == "__wf_unwritten" || callee_name(call) == kUnknownValue);
}

bool is_declaration(Value* source) { return base_of(source)->getName() == kUnwritten; }

class Checker {
 public:
  Checker(Program& program, Function& function, const Kernel* kernel)
      : program_(program),
        function_(function),
        kernel_(kernel),
        taints_(function,
                [&](const Value& value) { return brings_taint(value) || is_traced(value); }) {}

  void run() {
    std::vector<Instruction*> body;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_))
      append_range(body, make_pointer_range(*block));
    Emitter entry(&function_.getEntryBlock().front());
    unsigned position = 0;
    for (Argument& argument : function_.args())
      taints_.set(&argument, receive_taints(entry, argument.getType(), position));

    for (Instruction* instruction : body) visit(*instruction);
    taints_.close_cycles();
    for (const auto& [old, value] : replaced_) {
      if (value != nullptr) old->replaceAllUsesWith(value);
    }
    for (const auto& [old, value] : replaced_) old->eraseFromParent();
    check_indices(program_, function_, std::move(accesses_));
  }

 private:
  bool is_traced(const Value& value) const {
    return !program_.options.quick && may_become_non_finite(value);
  }

  void propagate(Instruction& instruction) {
    if (!is_traced(instruction)) return taints_.propagate(instruction);
    taints_.compute(instruction, [&](Emitter& emit, Value* taint) {
      return trace_result(emit, taints_, program_.sites.of(instruction), instruction, taint);
    });
  }

  // Makes a call whose arguments hold the addresses of `pointers`.
  Value* call_for_access(Emitter& emit, StringRef name, ArrayRef<Value*> arguments, Value* bytes,
                         ArrayRef<std::pair<Value*, abi::Access>> pointers,
                         Type* result = nullptr) {
    CallInst* call = emit.call_for_thread(name, arguments, result);
    for (const auto [pointer, flags] : pointers) {
      const auto site = static_cast<abi::Access>(cast<ConstantInt>(arguments[0])->getZExtValue());
      accesses_.push_back({call, pointer, bytes, site | flags});
    }
    return call;
  }

  Value* site(Emitter& emit, const Instruction& instruction, abi::Access flags = 0) {
    return emit.getInt32(program_.sites.of(instruction) | flags);
  }

  Value* undefined(Emitter& emit, const Instruction& instruction, uint64_t slot, uint64_t bytes) {
    return emit.getInt64(abi::taint_origin(slot, program_.sites.of(instruction)) |
                         abi::byte_mask(bytes));
  }

  void check_written(Emitter& emit, const Instruction& user, Value* value, abi::Use use) {
    if (taints_.is_clean(value)) return;
    emit.call_for_thread("__wf_check_written", {site(emit, user), taints_.rough(value),
                                                emit.getInt32(static_cast<uint32_t>(use))});
  }

  // The base and the address of an access.
  SmallVector<Value*> locate(Emitter& emit, const Instruction& access, Value* pointer) {
    check_written(emit, access, pointer, abi::Use::kAddress);
    return {emit.to_bits(base_of(pointer)), emit.to_bits(pointer)};
  }

  const NamedStorage* local_of(Value* pointer) const {
    const uint64_t index = constant_slot(base_of(pointer)).value_or(0) - abi::kFirstLocalSlot;
    return kernel_ != nullptr && index < kernel_->locals.size() ? &kernel_->locals[index] : nullptr;
  }

  Value* position_of(Emitter& emit, const NamedStorage& local) const {
    return emit.CreateAdd(
        emit.CreateMul(emit.to_bits(emit.thread()), emit.getInt64(kernel_->local_bytes)),
        emit.getInt64(local.offset));
  }

  // Returns what a load gives. `stored` is the value and the taint of a store.
  Value* emit_access(Emitter& emit, Instruction& access, ArrayRef<Value*> stored) {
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
      name += (abi::is_shared_slot(constant_slot(base_of(pointer)).value_or(0)) ? "_shared_"
                                                                                : "_any_") +
              std::to_string(bytes);
    }
    append_range(arguments, stored);
    return call_for_access(emit, name, arguments, emit.getInt64(bytes), {{pointer, 0}},
                           stored.empty() ? loaded_type(emit) : nullptr);
  }

  static Type* loaded_type(Emitter& emit) {
    return StructType::get(emit.getInt64Ty(), emit.getInt64Ty());
  }

  void take_loaded(Emitter& emit, Instruction& instruction, Value* loaded) {
    taints_.set(&instruction, {emit.CreateExtractValue(loaded, 1)});
    replaced_.emplace_back(
        &instruction, emit.from_bits(emit.CreateExtractValue(loaded, 0), instruction.getType()));
  }

  void take_undefined(Emitter& emit, Instruction& instruction, uint64_t slot) {
    taints_.set(&instruction,
                {undefined(emit, instruction, slot,
                           instruction.getDataLayout().getTypeStoreSize(instruction.getType()))});
    replaced_.emplace_back(&instruction, Constant::getNullValue(instruction.getType()));
  }

  void visit_range(Emitter& emit, MemIntrinsic& range) {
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

  static Value* call_taint(Emitter& emit, unsigned position) {
    return emit.field(offsetof(abi::Block, call_taints) + position * sizeof(abi::Taint));
  }

  void send_taints(Emitter& emit, Value* value, unsigned& position) const {
    for (Value* leaf : taints_.leaves_of(value)) {
      if (position < abi::kCallTaints) emit.CreateStore(leaf, call_taint(emit, position++));
    }
  }

  static Taints::Leaves receive_taints(Emitter& emit, Type* type, unsigned& position) {
    Taints::Leaves leaves(Taints::leaf_count(type), emit.getInt64(0));
    for (Value*& leaf : leaves) {
      if (position < abi::kCallTaints)
        leaf = emit.CreateLoad(emit.getInt64Ty(), call_taint(emit, position++));
    }
    return leaves;
  }

  void visit_helper_call(Emitter& emit, CallInst& call) {
    Value* callee = call.getCalledOperand();
    check_written(emit, call, callee, abi::Use::kAddress);
    emit.call_for_thread("__wf_enter",
                         {site(emit, call), emit.CreateAddrSpaceCast(callee, emit.getPtrTy()),
                          emit.getInt32(!isa<Function>(callee))});
    unsigned position = 0;
    for (Value* argument : call.args()) send_taints(emit, argument, position);
    emit.SetInsertPoint(call.getNextNode());
    position = 0;
    taints_.set(&call, receive_taints(emit, call.getType(), position));
    emit.call_for_thread("__wf_leave", {});
  }

  // Turns a primitive that stops into what the thread brings to the stop. False for other calls.
  bool visit_offer(Emitter& emit, CallInst& call) {
    const StringRef name = callee_name(&call);
    const bool masked = name == "__wf_exchange_masked" || name == "__wf_sync_lanes";
    if (masked) {
      check_written(emit, call, call.getArgOperand(0), abi::Use::kBranch);
      emit.call_for_thread("__wf_offer_mask", {call.getArgOperand(0)});
    }
    if (name == "__wf_exchange" || name == "__wf_exchange_masked" || name == "__wf_barrier_vote") {
      Value* value = call.getArgOperand(masked ? 1 : 0);
      emit.call_for_thread("__wf_offer", {emit.to_bits(value), taints_.of(value)});
    } else if (name == "__wf_named_barrier") {
      emit.call_for_thread("__wf_offer_barrier", {call.getArgOperand(0), call.getArgOperand(1),
                                                  emit.to_bits(call.getArgOperand(2), 32)});
    } else if (!masked) {
      return false;
    }
    replaced_.emplace_back(&call, nullptr);
    return true;
  }

  void name_caller(Emitter& emit, const CallInst& call) {
    emit.CreateStore(emit.thread(), emit.field(offsetof(abi::Block, thread)));
    emit.CreateStore(site(emit, call), emit.field(offsetof(abi::Block, site)));
  }

  void visit_call(Emitter& emit, CallInst& call) {
    const StringRef name = callee_name(&call);
    if (calls_helper(call)) {
      visit_helper_call(emit, call);
    } else if (name == kProbe) {
      SmallVector<Value*> arguments{site(emit, call, constant_argument(call, 2))};
      append_range(arguments, locate(emit, call, call.getArgOperand(0)));
      arguments.push_back(call.getArgOperand(1));
      call_for_access(emit, "__wf_check_bounds", arguments, call.getArgOperand(1),
                      {{call.getArgOperand(0), 0}});
      replaced_.emplace_back(&call, nullptr);
    } else if (name == "__wf_peer_value") {
      take_loaded(emit, call,
                  emit.call_for_thread(
                      "__wf_receive",
                      {call.getArgOperand(0), emit.getInt32(program_.options.target->lanes)},
                      loaded_type(emit)));
    } else if (name == "__wf_unwritten") {
      take_undefined(emit, call, 0);
    } else if (name == kUnknownValue) {
      taints_.set(&call, {emit.getInt64(abi::kUnknown | abi::kTaintMask)});
      replaced_.emplace_back(&call, Constant::getNullValue(call.getType()));
    } else if (name == "__wf_assert_fail" || name == "__wf_unsupported") {
      name_caller(emit, call);
      emit.call(("__wf_service" + name.substr(4)).str(), {emit.to_bits(call.getArgOperand(0))});
      replaced_.emplace_back(&call, nullptr);
    } else if (name.starts_with("__wf_service_")) {
      name_caller(emit, call);
    } else if (!visit_offer(emit, call)) {
      propagate(call);
    }
  }

  void visit(Instruction& instruction) {
    Emitter emit(&instruction);
    if (auto* load = dyn_cast<LoadInst>(&instruction); load != nullptr && brings_taint(*load)) {
      if (is_declaration(load->getPointerOperand()))
        return take_undefined(emit, *load, abi::kFirstLocalSlot);
      take_loaded(emit, *load, emit_access(emit, *load, {}));
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      Value* value = store->getValueOperand();
      Value* taint = taints_.of(value);
      if (may_be_non_finite_constant(value)) {
        taint = trace_constant(emit, program_.sites.of(*store), value, taint);
      }
      emit_access(emit, *store, {emit.to_bits(value), taint});
      replaced_.emplace_back(store, nullptr);
    } else if (auto* range = dyn_cast<MemIntrinsic>(&instruction)) {
      visit_range(emit, *range);
    } else if (auto* call = dyn_cast<CallInst>(&instruction)) {
      visit_call(emit, *call);
    } else if (isa<SwitchInst>(instruction) ||
               (isa<BranchInst>(instruction) && instruction.getNumSuccessors() == 2)) {
      check_written(emit, instruction, instruction.getOperand(0), abi::Use::kBranch);
    } else if (isa<ReturnInst>(instruction) && instruction.getNumOperands() == 1) {
      unsigned position = 0;
      send_taints(emit, instruction.getOperand(0), position);
    } else {
      propagate(instruction);
    }
  }

  Program& program_;
  Function& function_;
  const Kernel* kernel_;  // Null for a helper.
  Taints taints_;
  std::vector<CheckedAccess> accesses_;
  // Taints are kept by instruction, so none is replaced before the end.
  std::vector<std::pair<Instruction*, Value*>> replaced_;
};

}  // namespace

void add_checks(Program& program) {
  for (const Kernel& kernel : program.kernels) Checker(program, *kernel.function, &kernel).run();
  for (Function* helper : program.helpers) Checker(program, *helper, nullptr).run();
  if (GlobalVariable* unwritten = program.module.getNamedGlobal(kUnwritten)) {
    unwritten->replaceAllUsesWith(Constant::getNullValue(unwritten->getType()));
    unwritten->eraseFromParent();
  }
}

}  // namespace warpfuzz::compiler
