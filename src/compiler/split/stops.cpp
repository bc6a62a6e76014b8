// Decides where threads stop, and numbers those points in the order in which a warp reconverges.
#include <llvm/Analysis/CFG.h>

#include "compiler/emitter.hpp"
#include "compiler/lower/addresses.hpp"
#include "compiler/lower/scopes.hpp"
#include "compiler/split/passes.hpp"

namespace warpfuzz::compiler {

using namespace llvm;

namespace {

using abi::StopKind;

constexpr std::pair<StringLiteral, StopKind> kStoppingPrimitives[] = {
    {"__wf_barrier", StopKind::kBarrier},
    {"__wf_barrier_vote", StopKind::kBarrierVote},
    {"__wf_named_barrier", StopKind::kNamedBarrier},
    {"__wf_grid_barrier", StopKind::kGridBarrier},
    {"__wf_exchange", StopKind::kExchange},
    {"__wf_exchange_masked", StopKind::kExchangeMasked},
    {"__wf_sync_lanes", StopKind::kSyncLanes},
    {"__wf_yield", StopKind::kYield},
    {"__wf_exit_thread", StopKind::kFinished},
};

// Until it is numbered, a stop's argument is its kind.
void add_stop(Instruction* before, StopKind kind, const DebugLoc& location) {
  Emitter emit(before);
  emit.SetCurrentDebugLocation(location);
  emit.call(kStop, {emit.getInt32(static_cast<uint32_t>(kind))})->setConvergent();
}

std::optional<StopKind> kind_of_stop(const Instruction* instruction) {
  if (instruction == nullptr || callee_name(instruction) != kStop) return std::nullopt;
  return static_cast<StopKind>(constant_argument(*cast<CallInst>(instruction), 0));
}

// The kind of stop that is next to `instruction` in one direction, with no access between them.
std::optional<StopKind> neighbouring_stop(const Instruction* instruction, bool forwards) {
  do {
    instruction = forwards ? instruction->getNextNode() : instruction->getPrevNode();
  } while (instruction != nullptr && !kind_of_stop(instruction) &&
           !isa<StoreInst, MemIntrinsic>(instruction) &&
           (!isa<LoadInst>(instruction) || is_invariant_load(instruction)));
  return kind_of_stop(instruction);
}

bool orders_wave(std::optional<StopKind> kind) {
  return kind == StopKind::kBarrier || kind == StopKind::kBarrierVote ||
         kind == StopKind::kExchange || kind == StopKind::kLockstep;
}

void add_lockstep(Instruction& instruction, bool after) {
  if (orders_wave(neighbouring_stop(&instruction, after))) return;
  add_stop(after ? instruction.getNextNode() : &instruction, StopKind::kLockstep,
           instruction.getDebugLoc());
}

// HIP builds its barriers from a stop between two fences, and the stop orders all that they do.
void lower_fence(FenceInst& fence, bool amd) {
  const bool block_scope = is_block_scope(fence.getContext(), fence.getSyncScopeID());
  const bool for_wave = fence.getContext()
                            .getSyncScopeName(fence.getSyncScopeID())
                            .value_or("")
                            .starts_with("wavefront");
  const auto is_barrier = [](std::optional<StopKind> kind) {
    return kind == StopKind::kBarrier || kind == StopKind::kBarrierVote;
  };
  const bool redundant =
      for_wave || (block_scope && (is_barrier(neighbouring_stop(&fence, true)) ||
                                   is_barrier(neighbouring_stop(&fence, false))));
  if (amd && !orders_wave(neighbouring_stop(&fence, true))) add_lockstep(fence, false);
  if (!redundant && isReleaseOrStronger(fence.getOrdering())) {
    Emitter emit(&fence);
    emit.call_for_thread("__wf_fence", {emit.getInt32(block_scope)});
  }
  fence.eraseFromParent();
}

bool is_volatile_and_maybe_shared(Instruction& instruction) {
  if ((mark_of(instruction, kAccessMark) & abi::kVolatile) == 0) return false;
  Value* base = base_of(getLoadStorePointerOperand(&instruction));
  const std::optional<uint64_t> slot = constant_slot(base);
  return slot ? abi::is_shared_slot(*slot) : !is_invariant_load(base);
}

void add_explicit_stops(Function& function, bool amd) {
  for (Instruction* instruction : instructions_of(function)) {
    const auto* row = find_if(kStoppingPrimitives, [&](const auto& entry) {
      return entry.first == callee_name(instruction);
    });
    if (row == std::end(kStoppingPrimitives)) continue;
    add_stop(instruction->getNextNode(), row->second, instruction->getDebugLoc());
    // Instrumentation turns the others into what the thread offers.
    if (cast<CallInst>(instruction)->arg_empty()) instruction->eraseFromParent();
  }
  for (Instruction* instruction : instructions_of(function)) {
    if (auto* fence = dyn_cast<FenceInst>(instruction)) {
      lower_fence(*fence, amd);
    } else if (amd && is_volatile_and_maybe_shared(*instruction)) {
      add_lockstep(*instruction, false);
      if (isa<StoreInst>(instruction)) add_lockstep(*instruction, true);
    }
  }
}

// Whether the instruction may see what another thread does meanwhile.
bool polls(const Instruction& instruction, bool calls_poll) {
  if (const auto* call = dyn_cast<CallInst>(&instruction)) {
    return calls_poll &&
           (call->getCalledFunction() == nullptr || !call->getCalledFunction()->isDeclaration());
  }
  const abi::Access flags = mark_of(instruction, kAccessMark);
  if (!isa<LoadInst>(instruction) || (flags & (abi::kAtomic | abi::kVolatile)) == 0) return false;
  // An update whose result only goes back to memory waits for nothing.
  const auto is_stored = [](const User* user) { return isa<StoreInst>(user); };
  if ((flags & abi::kUpdate) == 0) return true;
  return any_of(instruction.users(), [&](const User* user) {
    return !is_stored(user) && !all_of(user->users(), is_stored);
  });
}

// Blocks in an order where each comes after those that lead to it, and a loop's stay together.
void order_blocks(ArrayRef<BasicBlock*> reverse_post_order, const LoopInfo& loops,
                  const Loop* within, SetVector<BasicBlock*>& order) {
  for (const auto [index, block] : enumerate(reverse_post_order)) {
    if (order.contains(block) || (within != nullptr && !within->contains(block))) continue;
    const Loop* loop = loops.getLoopFor(block);
    if (loop == within) {
      order.insert(block);
    } else {
      order_blocks(reverse_post_order.drop_front(index), loops, loop, order);
    }
  }
}

std::vector<CallInst*> stops_in_order(Function& function, const LoopInfo& loops) {
  const ReversePostOrderTraversal<Function*> traversal(&function);
  SetVector<BasicBlock*> order;
  order_blocks(SmallVector<BasicBlock*>(traversal.begin(), traversal.end()), loops, nullptr, order);
  std::vector<CallInst*> stops;
  for (BasicBlock* block : order) {
    for (Instruction& instruction : *block) {
      if (kind_of_stop(&instruction)) stops.push_back(cast<CallInst>(&instruction));
    }
  }
  return stops;
}

// What each trip around a loop needs: a stop, or else a count of its steps, or neither.
void close_loops(Program& program, Function& function, bool calls_poll) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  const std::vector<CallInst*> stops = stops_in_order(function, loops);
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(function, back_edges);
  std::vector<Instruction*> polling = instructions_of(function);
  std::erase_if(polling, [&](const Instruction* each) { return !polls(*each, calls_poll); });

  std::vector<std::tuple<BasicBlock*, BasicBlock*, StopKind, DebugLoc>> new_stops;
  for (const auto [from, to] : back_edges) {
    auto* latch = const_cast<BasicBlock*>(from);
    const Loop* loop = loops.isLoopHeader(to) && loops.getLoopFor(to)->contains(from)
                           ? loops.getLoopFor(to)
                           : nullptr;
    const auto inside = [&](const Instruction& instruction) {
      return loop == nullptr || loop->contains(&instruction);
    };
    const auto poll = find_if(polling, [&](const Instruction* each) { return inside(*each); });
    const auto own_stops =
        make_filter_range(stops, [&](const CallInst* stop) { return inside(*stop); });
    const CallInst* last = nullptr;
    for (const CallInst* stop : own_stops) last = stop;
    // Lanes that all pass the loop's last stop begin the next trip together.
    const bool converges = loop != nullptr && last != nullptr &&
                           loops.getLoopFor(last->getParent()) == loop &&
                           dominators.dominates(last->getParent(), latch);
    const bool has_collectives = any_of(
        own_stops, [](const CallInst* stop) { return kind_of_stop(stop) >= StopKind::kExchange; });

    if (poll != polling.end()) {
      new_stops.emplace_back(latch, const_cast<BasicBlock*>(to), StopKind::kYield,
                             (*poll)->getDebugLoc());
    } else if (!converges && has_collectives && program.is_amd()) {
      new_stops.emplace_back(latch, const_cast<BasicBlock*>(to), StopKind::kReconverge,
                             last->getDebugLoc());
    } else if (!converges) {
      Emitter emit(latch->getTerminator());
      emit.call_for_thread("__wf_count_step",
                           {emit.getInt32(program.sites.of(*latch->getTerminator()))});
    }
  }
  for (const auto& [latch, header, kind, location] : new_stops) {
    BasicBlock* edge = latch->getSingleSuccessor() != nullptr
                           ? latch
                           : SplitBlockPredecessors(header, {latch}, ".again");
    add_stop(edge->getTerminator(), kind, location);
  }
}

// Returns the abi::KernelFlags that the function's stops and fences call for.
uint64_t number_stops(Program& program, Function& function, std::vector<abi::StopPoint>& points) {
  const DominatorTree dominators(function);
  uint64_t flags = 0;
  for (CallInst* stop : stops_in_order(function, LoopInfo(dominators))) {
    const StopKind kind = *kind_of_stop(stop);
    const bool finishes = kind == StopKind::kFinished;
    stop->setArgOperand(0, ConstantInt::get(stop->getArgOperand(0)->getType(),
                                            finishes ? abi::kFinishedPoint : points.size()));
    if (!finishes) points.push_back({kind, program.sites.of(*stop)});
    if (program.is_amd() ? kind >= StopKind::kExchange && kind <= StopKind::kLockstep
                         : kind == StopKind::kSyncLanes)
      flags |= abi::kHasWarpOrdering;
    if (function.hasLocalLinkage()) flags |= abi::kNeedsFibers;
  }
  if (points.size() > UINT16_MAX)
    throw CompileError{"unsupported: a kernel with more than 65535 barriers and collectives"};
  if (any_of(instructions(function), [](const Instruction& instruction) {
        return callee_name(&instruction) == "__wf_fence";
      }))
    flags |= abi::kHasFences;
  return flags;
}

}  // namespace

void place_stops(Program& program, Backend& backend) {
  const bool calls_poll = any_of(program.helpers, [](Function* helper) {
    return any_of(instructions(*helper),
                  [](const Instruction& instruction) { return polls(instruction, false); });
  });
  for (Function* function : program.functions()) {
    add_explicit_stops(*function, program.is_amd());
    removeUnreachableBlocks(*function);
    backend.run(*function, "loop-simplify");
    close_loops(program, *function, calls_poll);
  }

  // Helpers come first, so that lanes inside a call catch up with those that have returned.
  std::vector<abi::StopPoint> common{{StopKind::kFinished, 0}, {StopKind::kStart, 0}};
  DenseMap<Function*, uint64_t> flags;
  for (Function* helper : program.helpers) flags[helper] = number_stops(program, *helper, common);
  for (Kernel& kernel : program.kernels) {
    kernel.points = common;
    flags[kernel.function] = number_stops(program, *kernel.function, kernel.points);
    for (Function* function : program.reachable_from(kernel)) kernel.flags |= flags[function];
  }
}

}  // namespace warpfuzz::compiler
