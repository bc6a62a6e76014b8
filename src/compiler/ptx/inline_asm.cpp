#include "compiler/ptx/inline_asm.hpp"

#include "compiler/llvm.hpp"

namespace warpfuzz::compiler {

void lower_inline_asm(llvm::Module& module, const abi::Target& /*target*/) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* call = dyn_cast<llvm::CallInst>(&instruction);
      if (call == nullptr || !call->isInlineAsm()) continue;
      const llvm::StringRef text = cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString();
      llvm::IRBuilder<> builder(call);
      if (!text.trim().empty() || !call->use_empty()) {
        builder.CreateCall(
            module.getOrInsertFunction("__wf_unsupported", builder.getVoidTy(), builder.getPtrTy()),
            builder.CreateGlobalString(("inline assembly \"" + text + "\"").str()));
      }
      if (!call->use_empty())
        call->replaceAllUsesWith(llvm::Constant::getNullValue(call->getType()));
      call->eraseFromParent();
    }
  }
}

}  // namespace warpfuzz::compiler
