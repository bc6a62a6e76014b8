#include "compiler/ptx/special_calls.hpp"

#include "compiler/ptx/emitter.hpp"

namespace warpfuzz::compiler::ptx {
namespace {

using llvm::Value;

struct Call {
  Emitter& out;
  llvm::CallInst& call;
  const abi::Target& target;
  std::string_view builtin;
};

// A value and a predicate, from a builtin that packs them. PTX has the mask last, LLVM first.
Value* value_and_predicate(const Call& c) {
  llvm::IRBuilder<>& ir = c.out.ir;
  std::vector<Value*> arguments;
  for (Value* argument : c.call.args()) {
    arguments.push_back(
        ir.CreateBitCast(argument, ir.getIntNTy(argument->getType()->getScalarSizeInBits())));
  }
  std::ranges::rotate(arguments, arguments.begin() + 1);
  arguments.push_back(ir.getInt32(0));
  Value* packed = c.out.builtin(std::string(c.builtin), arguments);
  Value* value =
      ir.CreateBitCast(c.out.field(packed, 0, 32), c.call.getType()->getStructElementType(0));
  Value* result = ir.CreateInsertValue(llvm::PoisonValue::get(c.call.getType()), value, 0);
  return ir.CreateInsertValue(result, c.out.resize(c.out.field(packed, 1, 32), 1), 1);
}

// The packet is a local variable that a builtin fills. Reads at fixed offsets then fold away.
Value* launch_packet(const Call& c) {
  constexpr unsigned kPacketBytes = 256;  // The larger of the two, the hidden kernel arguments.
  llvm::IRBuilder<>& ir = c.out.ir;
  llvm::BasicBlock& entry = c.call.getFunction()->getEntryBlock();
  llvm::AllocaInst* packet =
      llvm::IRBuilder<>(&entry, entry.begin())
          .CreateAlloca(llvm::ArrayType::get(ir.getInt64Ty(), kPacketBytes / 8));
  Value* generic = ir.CreateAddrSpaceCast(packet, ir.getPtrTy());
  c.out.call(c.builtin, ir.getVoidTy(), generic);
  return ir.CreateAddrSpaceCast(generic, c.call.getType());
}

Value* reflect(const Call& c) {
  llvm::StringRef query;
  llvm::getConstantStringInfo(c.call.getArgOperand(0)->stripPointerCasts(), query);
  if (query == "__CUDA_ARCH") return c.out.ir.getInt32(c.target.major * 100 + c.target.minor * 10);
  return c.out.ir.getInt32(query.starts_with("__CUDA_PREC_") ? 1 : 0);
}

Value* multiprocessors(const Call& c) {
  return llvm::ConstantInt::get(c.call.getType(), c.target.multiprocessors);
}

// The shared memory that the driver sets aside, where cooperative groups keep the barriers and
// partial results of tiles wider than a warp.
Value* reserved_shared(const Call& c) {
  constexpr unsigned kSharedSpace = 3;
  constexpr unsigned kWords = 36;  // Four for the barriers, and one for each warp.
  constexpr llvm::StringLiteral kName = "__reserved_shared_memory";
  llvm::IRBuilder<>& ir = c.out.ir;
  llvm::Module& module = *c.call.getModule();
  llvm::Type* type = llvm::ArrayType::get(ir.getInt64Ty(), kWords);
  llvm::GlobalVariable* memory = module.getOrInsertGlobal(kName, type, [&] {
    auto* created = new llvm::GlobalVariable(
        module, type, false, llvm::GlobalValue::InternalLinkage, llvm::UndefValue::get(type), kName,
        nullptr, llvm::GlobalValue::NotThreadLocal, kSharedSpace);
    created->setAlignment(llvm::Align(8));
    return created;
  });
  return ir.CreatePtrToInt(ir.CreateAddrSpaceCast(memory, ir.getPtrTy()), c.call.getType());
}

struct Special {
  std::string_view name;
  Value* (*replace)(const Call&);
  std::string_view builtin = {};
};

constexpr Special kSpecials[] = {
    {"llvm.nvvm.match.all.sync.i32p", value_and_predicate, "match.all.sync.b32"},
    {"llvm.nvvm.match.all.sync.i64p", value_and_predicate, "match.all.sync.b64"},
    {"llvm.nvvm.elect.sync", value_and_predicate, "elect.sync"},
    {"llvm.nvvm.reflect", reflect},
    {"__nvvm_reflect", reflect},
    {"llvm.nvvm.read.ptx.sreg.nsmid", multiprocessors},
    {"ptx(%nsmid)", multiprocessors},
    {"ptx(%reserved_smem_offset_1)", reserved_shared},
    {"llvm.amdgcn.dispatch.ptr", launch_packet, "amd(dispatch packet)"},
    {"llvm.amdgcn.implicitarg.ptr", launch_packet, "amd(hidden arguments)"},
};

}  // namespace

void lower_special_calls(llvm::Module& module, const abi::Target& target) {
  for (const Special& special : kSpecials) {
    llvm::Function* function = module.getFunction(special.name);
    if (function == nullptr || !function->isDeclaration()) continue;
    for (llvm::User* user : make_early_inc_range(function->users())) {
      auto* call = dyn_cast<llvm::CallInst>(user);
      if (call == nullptr || call->getCalledFunction() != function) continue;
      Emitter out(*call->getFunction());
      out.ir.SetInsertPoint(call);
      call->replaceAllUsesWith(special.replace({out, *call, target, special.builtin}));
      call->eraseFromParent();
    }
    if (function->use_empty()) function->eraseFromParent();
  }
}

}  // namespace warpfuzz::compiler::ptx
