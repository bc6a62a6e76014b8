#include "compiler/optimize.hpp"

#include "compiler/emitter.hpp"
#include "compiler/lower/passes.hpp"

namespace warpfuzz::compiler {

using namespace llvm;

namespace {

// A check of up to this many instructions is always inlined, as a call would take as many.
constexpr unsigned kTinyCheck = 16;
// Instructions that inlining the larger checks may add to one kernel. It covers about 60 accesses,
// which is all of most hand-written kernels, and keeps template libraries compiling in seconds.
constexpr int64_t kInliningBudget = 5000;

constexpr StringLiteral kThorough =
    "sroa<modify-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(licm<allowspeculation>),jump-threading,correlated-propagation,gvn,"
    "instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm<allowspeculation>),adce";
constexpr StringLiteral kLight = "early-cse,simplifycfg,adce";

bool is_check(const Function* function) {
  return function != nullptr && !function->isDeclaration() &&
         function->getName().starts_with("__wf_");
}

// The kernel's run function and the loops that it jumps to.
SetVector<Function*> parts_of(Function* run) {
  SetVector<Function*> parts;
  parts.insert(run);
  for (Instruction& instruction : instructions(*run)) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && call->isTailCall() && call->getFunctionType() == run->getFunctionType())
      parts.insert(call->getCalledFunction());
  }
  return parts;
}

// Inlines the tiny checks, and the others from the deepest loops outwards. Returns whether all
// fitted.
bool inline_checks(ArrayRef<Function*> parts, int64_t budget) {
  std::multimap<unsigned, CallInst*> calls;  // By the depth of their loop.
  for (Function* part : parts) {
    const DominatorTree dominators(*part);
    const LoopInfo loops(dominators);
    for (Instruction& instruction : instructions(*part)) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (call != nullptr && is_check(call->getCalledFunction()))
        calls.emplace(loops.getLoopDepth(call->getParent()), call);
    }
  }
  const auto cost_of = [](const auto& entry) -> int64_t {
    const unsigned size = entry.second->getCalledFunction()->getInstructionCount();
    return size <= kTinyCheck ? 0 : size;
  };
  bool all = true;
  for (const auto& entry : reverse(calls)) {
    const int64_t cost = cost_of(entry);
    if (cost > budget) {
      all = false;
      continue;
    }
    budget -= cost;
    InlineFunctionInfo info;
    InlineFunction(*entry.second, info);
  }
  return all;
}

}  // namespace

void inline_tiny_checks(Function& function) { inline_checks(&function, 0); }

void optimize(Program& program, Backend& backend) {
  for (Function& function : program.module) {
    if (function.isDeclaration()) continue;
    function.setLinkage(GlobalValue::InternalLinkage);
    for (const char* attribute : {"target-cpu", "target-features", "tune-cpu"})
      function.removeFnAttr(attribute);
    // The symbolizer and libFuzzer unwind through device code to the launch.
    function.setUWTableKind(UWTableKind::Sync);
  }
  for (Function* function : program.functions()) {
    const SetVector<Function*> parts = parts_of(function);
    const bool small =
        !program.options.quick && inline_checks(parts.getArrayRef(), kInliningBudget);
    for (Function* part : parts) backend.run(*part, small ? kThorough : kLight);
  }
  backend.run(program.module, "globaldce");
  // Reports leave frames with this prefix out of the host's stack.
  for (Function& function : program.module) {
    if (!function.isDeclaration() && !is_check(&function))
      function.setName("__wf_" + function.getName());
  }
}

}  // namespace warpfuzz::compiler
