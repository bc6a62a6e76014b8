// The table of instructions, and the handlers of those that synchronise or jump.
#include "compiler/ptx/instructions.hpp"

#include "compiler/ptx/emitter.hpp"

namespace warpfuzz::compiler::ptx {
namespace {

// shfl and vote, whose last operand is a mask only with .sync.
template <size_t kOperandsWithoutMask>
void collective(Emitter& out, Decoded& in) {
  const size_t count = kOperandsWithoutMask + (Decoded(in).take("sync") ? 1 : 0);
  in.expect_operands(count, count);
  compute(out, in);
}

void barrier(Emitter& out, Decoded& in) {
  if (in.take("cluster")) return cluster_barrier(out, in);
  in.expect_operands(1, 4);
  in.take("cta");
  // `bar` is short for `barrier.aligned`.
  const std::string opcode = in.take("aligned") ? "bar" : std::string(in.opcode());
  const std::string form = in.take_stem().substr(in.opcode().size());
  if (form.find(".red") != std::string::npos) {
    if (in.operand_count() != 3) throw Untranslatable{"a count of threads"};
    return out.write(in.operand(0), out.builtin(opcode + form, {out.read(in.operand(2))}));
  }
  const bool for_all = form == ".sync" && in.operand_count() == 1;
  const std::string stem = for_all ? opcode + ".sync.all" : "bar" + form;
  const size_t operands = for_all || form == ".sync.warp" ? 1 : 2;
  in.expect_operands(operands, operands);
  std::vector<llvm::Value*> values;
  for (size_t i = 0; i < operands; ++i) values.push_back(out.read(in.operand(i)));
  out.builtin(stem, values);
}

void branch(Emitter& out, Decoded& in) {
  in.take("uni");
  in.expect_all_taken();
  out.jump(in.operand(0));
}

void sleep(Emitter& out, Decoded&) { out.call(WARPFUZZ_NAME(__wf_yield), out.ir.getVoidTy(), {}); }
void exit(Emitter& out, Decoded&) {
  out.call(WARPFUZZ_NAME(__wf_exit_thread), out.ir.getVoidTy(), {});
}
void trap(Emitter& out, Decoded&) { out.ir.CreateIntrinsic(llvm::Intrinsic::trap, {}); }
void hint(Emitter&, Decoded& in) { in.take_stem(); }
// A dependent launch is taken to start as early as it can, so the signal that lets it changes
// nothing.
void grid_dependency(Emitter& out, Decoded& in) {
  if (in.take("wait")) {
    out.call(WARPFUZZ_NAME(__wf_service_wait_for_dependency), out.ir.getVoidTy(), {});
  } else if (!in.take("launch_dependents")) {
    throw Untranslatable{};
  }
}

constexpr Row pure(std::string_view opcode, uint8_t operands,
                   decltype(Row::translate) handler = compute) {
  return {opcode, handler, Effect::kNone, operands, operands};
}
constexpr Row effect(std::string_view opcode, uint8_t least, uint8_t most,
                     decltype(Row::translate) handler) {
  return {opcode, handler, Effect::kSome, least, most};
}

// clang-format off
constexpr Row kRows[] = {
    // Arithmetic, on integers and reals.
    pure("add", 3, chain), pure("addc", 3, chain), pure("sub", 3, chain), pure("subc", 3, chain),
    pure("mad", 4, chain), pure("madc", 4, chain), pure("mul", 3), pure("mul24", 3), pure("mad24", 4),
    pure("div", 3), pure("rem", 3), pure("abs", 2), pure("neg", 2), pure("min", 3), pure("max", 3),
    pure("sad", 4), pure("dp2a", 4), pure("dp4a", 4),
    pure("fma", 4), pure("rcp", 2), pure("sqrt", 2), pure("rsqrt", 2), pure("sin", 2), pure("cos", 2),
    pure("ex2", 2), pure("lg2", 2), pure("tanh", 2), pure("copysign", 3), pure("testp", 2),
    // Bits.
    pure("and", 3), pure("or", 3), pure("xor", 3), pure("not", 2), pure("cnot", 2), pure("lop3", 5),
    pure("shl", 3), pure("shr", 3), pure("shf", 4), pure("popc", 2), pure("clz", 2), pure("bfind", 2),
    pure("brev", 2), pure("bfe", 4), pure("bfi", 5), pure("bmsk", 3), pure("szext", 3), pure("fns", 4),
    pure("prmt", 4),
    // Packed bytes and half words.
    pure("vadd2", 4, video), pure("vsub2", 4, video), pure("vavrg2", 4, video), pure("vabsdiff2", 4, video),
    pure("vadd4", 4, video), pure("vsub4", 4, video), pure("vavrg4", 4, video), pure("vabsdiff4", 4, video),
    pure("vmin2", 4, video), pure("vmax2", 4, video), pure("vset2", 4, video),
    pure("vmin4", 4, video), pure("vmax4", 4, video), pure("vset4", 4, video),
    // Moves, comparisons and conversions.
    pure("mov", 2, move), pure("selp", 4, select), pure("slct", 4, select), pure("cvta", 2, convert_address),
    pure("isspacep", 2), {"cvt", convert, Effect::kNone, 2, 3},
    {"setp", set_predicate, Effect::kNone, 3, 4}, {"set", set, Effect::kNone, 3, 4},
    // Memory.
    effect("ld", 2, 3, load), effect("ldu", 2, 2, load), effect("st", 2, 3, store_or_reduce),
    effect("atom", 3, 5, atomic), effect("red", 2, 3, store_or_reduce), effect("fence", 0, 2, fence),
    effect("membar", 0, 0, fence), effect("cp", 0, 6, copy_async), effect("mbarrier", 1, 4, memory_barrier),
    effect("tensormap", 2, 3, edit_tensor_map), effect("mapa", 3, 3, cluster_address), effect("getctarank", 2, 2, cluster_address),
    // Warps and blocks.
    effect("shfl", 4, 5, collective<4>), effect("vote", 2, 3, collective<2>), effect("match", 3, 3, compute),
    effect("redux", 3, 3, compute), effect("elect", 2, 2, compute), effect("activemask", 1, 1, compute),
    effect("bar", 1, 4, barrier), effect("barrier", 0, 4, barrier),
    // Matrices.
    effect("mma", 4, 10, matrix_instruction), effect("wmma", 2, 4, matrix_instruction),
    effect("ldmatrix", 2, 2, matrix_instruction), effect("stmatrix", 2, 2, matrix_instruction),
    effect("movmatrix", 2, 2, matrix_instruction), effect("wgmma", 0, 10, matrix_instruction),
    // Control.
    effect("bra", 1, 1, branch), effect("nanosleep", 1, 1, sleep), effect("exit", 0, 0, exit),
    effect("trap", 0, 0, trap), effect("brkpt", 0, 0, trap),
    effect("griddepcontrol", 0, 0, grid_dependency),
    // No PTX: what amd_arithmetic.cpp makes of AMD's instructions.
    {"amd", compute, Effect::kNone, 3, 6},
    // Hints.
    effect("prefetch", 1, 1, hint), effect("prefetchu", 1, 1, hint), effect("applypriority", 2, 2, hint),
    effect("discard", 2, 2, hint), effect("pmevent", 1, 1, hint),
    effect("setmaxnreg", 1, 1, hint),
    {"createpolicy", [](Emitter& out, Decoded& in) { hint(out, in); out.write(in.operand(0), out.ir.getInt64(0)); }, Effect::kNone, 1, 4},
};
// clang-format on

}  // namespace

const Row* find_row(std::string_view opcode) {
  const Row* found = std::ranges::find(kRows, opcode, &Row::opcode);
  return found == std::end(kRows) ? nullptr : found;
}

}  // namespace warpfuzz::compiler::ptx
