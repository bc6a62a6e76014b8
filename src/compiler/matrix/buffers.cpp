// AMD's raw buffer instructions. An access past the range in the descriptor is no fault: a load
// gives zero, and a store is dropped. One inside the range is checked like any other.
#include "compiler/matrix/passes.hpp"

namespace warpfuzz::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral kMakeDescriptor = "llvm.amdgcn.make.buffer.rsrc";

constexpr std::pair<StringLiteral, AtomicRMWInst::BinOp> kBufferUpdates[] = {
    {"add", AtomicRMWInst::Add},      {"sub", AtomicRMWInst::Sub},
    {"smin", AtomicRMWInst::Min},     {"smax", AtomicRMWInst::Max},
    {"umin", AtomicRMWInst::UMin},    {"umax", AtomicRMWInst::UMax},
    {"and", AtomicRMWInst::And},      {"or", AtomicRMWInst::Or},
    {"xor", AtomicRMWInst::Xor},      {"swap", AtomicRMWInst::Xchg},
    {"inc", AtomicRMWInst::UIncWrap}, {"dec", AtomicRMWInst::UDecWrap},
    {"fadd", AtomicRMWInst::FAdd},    {"fmin", AtomicRMWInst::FMin},
    {"fmax", AtomicRMWInst::FMax}};

// The start, the range in bytes and the word of flags. They are null if they cannot be found.
using Descriptor = std::array<Value*, 3>;

// The opaque kind of descriptor is wider than a pointer here, so it is followed to where it is
// made.
class Descriptors {
 public:
  Descriptor of(Emitter& emit, Value* value) {
    if (!value->getType()->isVectorTy()) return is_traceable(value) ? trace(value) : Descriptor{};
    // Our pointers need all 64 bits, where a GPU's leave 16 for a stride.
    Value* halves = emit.CreateBitCast(value, FixedVectorType::get(emit.getInt64Ty(), 2));
    return {emit.CreateIntToPtr(emit.CreateExtractElement(halves, uint64_t{0}), emit.getPtrTy()),
            emit.CreateExtractElement(value, 2), emit.CreateExtractElement(value, 3)};
  }

 private:
  static bool is_traceable(Value* value) {
    SmallSetVector<Value*, 4> pending;
    pending.insert(value);
    for (size_t i = 0; i < pending.size(); ++i) {
      if (isa<PHINode, SelectInst>(pending[i])) {
        pending.insert_range(
            drop_begin(cast<User>(pending[i])->operand_values(), isa<SelectInst>(pending[i])));
      } else if (!callee_name(pending[i]).starts_with(kMakeDescriptor) ||
                 cast<CallInst>(pending[i])->getArgOperand(1) !=
                     ConstantInt::get(Type::getInt16Ty(value->getContext()), 0)) {
        return false;
      }
    }
    return true;
  }

  Descriptor trace(Value* value) {
    if (const auto known = known_.find(value); known != known_.end()) return known->second;
    Emitter emit(cast<Instruction>(value));
    Descriptor parts{};
    if (auto* made = dyn_cast<CallInst>(value)) {
      parts = {emit.CreateAddrSpaceCast(made->getArgOperand(0), emit.getPtrTy()),
               emit.to_bits(made->getArgOperand(2), 32), made->getArgOperand(3)};
    } else if (auto* choice = dyn_cast<SelectInst>(value)) {
      for (auto [part, yes, no] :
           zip(parts, trace(choice->getTrueValue()), trace(choice->getFalseValue())))
        part = emit.CreateSelect(choice->getCondition(), yes, no);
    } else {
      auto* phi = cast<PHINode>(value);
      known_[value] =
          parts = {emit.CreatePHI(emit.getPtrTy(), 2), emit.CreatePHI(emit.getInt32Ty(), 2),
                   emit.CreatePHI(emit.getInt32Ty(), 2)};
      for (const auto [incoming, from] : zip(phi->incoming_values(), phi->blocks())) {
        for (const auto [part, given] : zip(parts, trace(incoming)))
          cast<PHINode>(part)->addIncoming(given, from);
      }
    }
    return known_[value] = parts;
  }

  DenseMap<Value*, Descriptor> known_;
};

// Returns what `access` gives if `condition` holds, and else zero. A null `type` is for no result.
Value* if_in_range(Emitter& emit, Value* condition, Type* type,
                   function_ref<Value*(Emitter&)> access) {
  Instruction* rest = &*emit.GetInsertPoint();
  BasicBlock* before = rest->getParent();
  Emitter inside(SplitBlockAndInsertIfThen(condition, rest->getIterator(), false));
  Value* result = access(inside);
  emit.SetInsertPoint(rest);
  if (type == nullptr) return nullptr;
  PHINode* phi = emit.CreatePHI(type, 2);
  phi->addIncoming(Constant::getNullValue(type), before);
  phi->addIncoming(result, inside.GetInsertBlock());
  return phi;
}

struct BufferAccess {
  CallInst& call;
  Value* data;  // Null for a load.
  Value* address;
  Value* room;  // The bytes from there to the end of the range, which may be negative.

  Value* fits(Emitter& emit, uint64_t end) const {
    return emit.CreateICmpSGE(room, emit.getInt64(end));
  }
};

// Each word has its own test of the range. The hardware asks for no alignment.
Value* transfer_words(Emitter& emit, const BufferAccess& access) {
  Type* type = access.data != nullptr ? access.data->getType() : access.call.getType();
  const uint64_t bytes = access.call.getDataLayout().getTypeStoreSize(type);
  const uint64_t width = std::min<uint64_t>(4, bytes & -bytes);
  auto* words = FixedVectorType::get(emit.getIntNTy(8 * width), bytes / width);
  Value* all = access.data != nullptr
                   ? emit.CreateBitCast(emit.to_bits(access.data, 8 * bytes), words)
                   : Constant::getNullValue(words);
  for (uint64_t i = 0; i < bytes / width; ++i) {
    Value* fits = access.fits(emit, (i + 1) * width);
    Value* address = emit.at(access.address, i * width);
    if (access.data != nullptr) {
      if_in_range(emit, fits, nullptr, [&](Emitter& at) {
        return at.CreateAlignedStore(at.CreateExtractElement(all, i), address, Align(1));
      });
    } else {
      Value* word = if_in_range(emit, fits, words->getElementType(), [&](Emitter& at) {
        return at.CreateAlignedLoad(words->getElementType(), address, Align(1));
      });
      all = emit.CreateInsertElement(all, word, i);
    }
  }
  if (access.data != nullptr) return nullptr;
  return type->isPointerTy() ? emit.from_bits(emit.to_bits(all), type)
                             : emit.CreateBitCast(all, type);
}

Value* update_word(Emitter& emit, const BufferAccess& access, AtomicRMWInst::BinOp operation) {
  Type* type = access.data->getType();
  const uint64_t bytes = access.call.getDataLayout().getTypeStoreSize(type);
  return if_in_range(emit, access.fits(emit, bytes), access.call.use_empty() ? nullptr : type,
                     [&](Emitter& at) {
                       return at.CreateAtomicRMW(operation, access.address, access.data,
                                                 Align(bytes), AtomicOrdering::Monotonic);
                     });
}

// `name` is what follows "buffer." in the intrinsic's. Calls that are left name themselves later.
void lower_buffer_call(const abi::Target& target, Descriptors& descriptors, CallInst& call,
                       StringRef name) {
  const auto [verb, rest] = name.split('.');
  const StringRef form = rest.split('.').first;
  const auto* update = find_if(kBufferUpdates, [&](const auto& row) { return row.first == form; });
  if (verb == "atomic" ? update == std::end(kBufferUpdates) || rest.starts_with("sub.clamp")
                       : form == "format" || form == "lds") {
    // Otherwise the making of its descriptor would stay, and be named in its place.
    for (Use& operand : call.args()) {
      if (operand->getType()->isPointerTy()) operand.set(PoisonValue::get(operand->getType()));
    }
    return;
  }
  const unsigned first = verb == "load" ? 0 : 1;
  Emitter emit(&call);
  const auto [start, range, flags] = descriptors.of(emit, call.getArgOperand(first));
  if (start == nullptr) return;

  Value* offset = emit.to_bits(call.getArgOperand(first + 1));
  Value* scalar_offset = emit.to_bits(call.getArgOperand(first + 2));
  // LLVM's description leaves the scalar offset out of the test. The hardware counts it, as AMD's
  // own simulator has it, and libraries rely on that.
  Value* room = emit.CreateSub(emit.CreateSub(emit.to_bits(range), scalar_offset), offset);
  // On RDNA, two bits choose the test: 0 holds the offset to the stride, which is zero, 1 and 2
  // refuse only an empty range, and 3 is exact.
  if (target.major >= 10) {
    Value* test = emit.CreateAnd(emit.CreateLShr(flags, 28), 3);
    Value* inexact = emit.CreateSelect(emit.CreateIsNull(test), emit.getInt64(0),
                                       emit.CreateShl(emit.to_bits(range), 16));
    room = emit.CreateSelect(emit.CreateICmpEQ(test, emit.getInt32(3)), room, inexact);
  }
  Value* address = emit.CreatePtrAdd(emit.CreatePtrAdd(start, offset), scalar_offset);
  const BufferAccess access{call, first == 0 ? nullptr : call.getArgOperand(0), address, room};
  replace(&call, verb == "atomic" ? update_word(emit, access, update->second)
                                  : transfer_words(emit, access));
}

}  // namespace

void lower_buffers(Program& program) {
  Descriptors descriptors;
  SmallSetVector<Function*, 4> changed;
  for (Function& function : program.module) {
    StringRef name = function.getName();
    if (!name.consume_front("llvm.amdgcn.raw.buffer.") &&
        !name.consume_front("llvm.amdgcn.raw.ptr.buffer."))
      continue;
    for (CallInst* call : calls_of(program.module, function.getName())) {
      changed.insert(call->getFunction());
      lower_buffer_call(*program.options.target, descriptors, *call, name);
    }
  }
  // This drops the opaque descriptors, which nothing uses now.
  for (Function* function : changed) program.backend.run(*function, "adce");
}

}  // namespace warpfuzz::compiler
