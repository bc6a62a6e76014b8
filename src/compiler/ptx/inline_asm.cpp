#include "compiler/ptx/inline_asm.hpp"

#include "compiler/ptx/amd_assembly.hpp"
#include "compiler/ptx/emitter.hpp"
#include "compiler/ptx/special_calls.hpp"

namespace warpfuzz::compiler {
namespace {

using llvm::Value;

const llvm::InlineAsm& asm_of(const llvm::CallInst& call) {
  return *cast<llvm::InlineAsm>(call.getCalledOperand());
}

std::vector<llvm::CallInst*> asm_calls_in(llvm::Function& function) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && call->isInlineAsm()) calls.push_back(call);
  }
  return calls;
}

// Whether the function reads a carry that it did not set, or leaves one behind.
bool shares_carry(llvm::Function& function) {
  bool pending = false;
  for (const llvm::CallInst* call : asm_calls_in(function)) {
    const llvm::StringRef text = asm_of(*call).getAsmString();
    if (!text.contains(".cc") && !text.contains("c.")) continue;
    for (const ptx::Statement& statement : ptx::parse(text)) {
      const auto* instruction = std::get_if<ptx::Instruction>(&statement);
      if (instruction == nullptr) continue;
      const bool takes = llvm::is_contained({"addc", "subc", "madc"}, instruction->opcode);
      if (takes && !pending) return true;
      pending = llvm::is_contained(instruction->modifiers, "cc") || (pending && !takes);
    }
  }
  return pending;
}

// Libraries for big numbers wrap each instruction of a carry chain in a function, and count on
// inlining. The carry is a local variable here, so the inlining must come first.
void inline_carry_chains(llvm::Module& module) {
  constexpr int kMaxDepth = 4;  // Such wrappers nest once or twice. Recursion must end somewhere.
  for (int depth = 0; depth < kMaxDepth; ++depth) {
    std::vector<llvm::CallBase*> calls;
    for (llvm::Function& function : module) {
      if (!shares_carry(function)) continue;
      for (llvm::Use& use : function.uses()) {
        auto* call = dyn_cast<llvm::CallBase>(use.getUser());
        if (call != nullptr && call->isCallee(&use)) calls.push_back(call);
      }
    }
    if (calls.empty()) return;
    for (llvm::CallBase* call : calls) {
      llvm::InlineFunctionInfo info;
      llvm::InlineFunction(*call, info);
    }
  }
}

// Pastes in the immediate operands, as the back end would, and leaves the others as $N.
std::string expand(llvm::StringRef text, const std::map<unsigned, std::string>& immediates) {
  std::string result;
  while (!text.empty()) {
    const size_t dollar = std::min(text.find('$'), text.size());
    result += text.take_front(dollar);
    text = text.substr(dollar + 1);
    const bool braced = text.consume_front("{");
    unsigned index = 0;
    if (!text.consumeInteger(10, index)) {
      const auto found = immediates.find(index);
      result += found != immediates.end() ? found->second : "$" + std::to_string(index);
    } else if (!braced && text.consume_front("$")) {
      result += '$';
    }
    if (braced) text = text.split('}').second;
  }
  return result;
}

// Lowers one asm statement. Its operands are registers named $0, $1 and so on, outputs first.
class AsmLowering {
 public:
  AsmLowering(ptx::Emitter& out, llvm::CallInst& call) : out_(out), call_(call) {}

  void run(const abi::Target& target) {
    llvm::BasicBlock* head = call_.getParent();
    llvm::BasicBlock* tail = head->splitBasicBlock(&call_);
    head->getTerminator()->eraseFromParent();
    out_.ir.SetInsertPoint(head);
    out_.ir.SetCurrentDebugLocation(call_.getDebugLoc());
    const llvm::StringRef text = asm_of(call_).getAsmString();
    if (bind_operands()) {
      const std::string expanded = expand(text, immediates_);
      out_.emit(target.vendor == abi::Vendor::kAmd ? ptx::parse_amd_assembly(expanded, target.name)
                                                   : ptx::parse(expanded));
    } else if (!text.trim().empty()) {
      out_.unsupported("inline assembly with an operand in memory");
    }
    if (!call_.getType()->isVoidTy()) call_.replaceAllUsesWith(results());
    out_.ir.CreateBr(tail);
    call_.eraseFromParent();
  }

 private:
  static ptx::Operand operand(size_t index) { return {.name = "$" + std::to_string(index)}; }

  unsigned bits_of(llvm::Type* type) const { return call_.getDataLayout().getTypeSizeInBits(type); }

  // Returns false if an operand is not a value in a register.
  bool bind_operands() {
    bool all_in_registers = true;
    unsigned index = 0;
    unsigned argument = 0;
    for (const llvm::InlineAsm::ConstraintInfo& constraint : asm_of(call_).ParseConstraints()) {
      if (constraint.Type == llvm::InlineAsm::isClobber) continue;
      if (constraint.isIndirect) {
        all_in_registers = false;
        ++argument;
      } else if (constraint.Type == llvm::InlineAsm::isOutput) {
        llvm::Type* type = call_.getType();
        if (type->isStructTy()) type = type->getStructElementType(outputs_.size());
        out_.declare_outermost(operand(index).name, bits_of(type));
        outputs_.emplace_back(index, type);
      } else {
        all_in_registers &=
            bind_input(index, constraint.Codes.front(), call_.getArgOperand(argument++));
      }
      ++index;
    }
    return all_in_registers;
  }

  bool bind_input(unsigned index, llvm::StringRef code, Value* value) {
    if (value->getType()->isAggregateType()) return false;
    if (auto* constant = dyn_cast<llvm::ConstantInt>(value);
        constant != nullptr && llvm::is_contained({"n", "i", "I"}, code)) {
      const bool is_bool = constant->getBitWidth() == 1;
      immediates_[index] = std::to_string(is_bool ? constant->isOne() : constant->getSExtValue());
      return true;
    }
    const unsigned bits = bits_of(value->getType());
    value = out_.ir.CreateBitOrPointerCast(value, out_.ir.getIntNTy(bits));
    if (unsigned tied = 0; !code.getAsInteger(10, tied)) {
      immediates_[index] = operand(tied).name;
      index = tied;
    } else {
      out_.declare_outermost(operand(index).name, bits);
    }
    out_.write(operand(index), value);
    return true;
  }

  Value* results() {
    Value* all = llvm::PoisonValue::get(call_.getType());
    for (const auto [position, output] : llvm::enumerate(outputs_)) {
      const auto [index, type] = output;
      Value* value = out_.ir.CreateBitOrPointerCast(out_.read(operand(index), bits_of(type)), type);
      all = all->getType()->isStructTy() ? out_.ir.CreateInsertValue(all, value, position) : value;
    }
    return all;
  }

  ptx::Emitter& out_;
  llvm::CallInst& call_;
  std::vector<std::pair<unsigned, llvm::Type*>> outputs_;
  std::map<unsigned, std::string> immediates_;  // And the inputs that are tied to an output.
};

}  // namespace

void lower_inline_asm(llvm::Module& module, const abi::Target& target) {
  module.setModuleInlineAsm("");
  if (target.vendor == abi::Vendor::kNvidia) inline_carry_chains(module);
  for (llvm::Function& function : module) {
    ptx::Emitter out(function);
    for (llvm::CallInst* call : asm_calls_in(function)) AsmLowering(out, *call).run(target);
  }
  ptx::lower_special_calls(module, target);
}

}  // namespace warpfuzz::compiler
