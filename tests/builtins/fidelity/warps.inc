// Operations across a warp or a block, and on memory. Each thread has a word of `scratch`.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define SHUFFLE(mode)                                                                              \
  BLOCK("shfl." mode, I64, I32, BIT, I32,                                                          \
        ".reg .pred p; .reg .b32 v, w; shfl.sync." mode ".b32 v|p, %1, %2, %3, -1;"                \
        "selp.u32 w, 1, 0, p; mov.b64 %0, {v, w};")
#define VOTE(mode)                                                                                 \
  BLOCK("vote." mode, I32, NONE, I32, NONE,                                                        \
        ".reg .pred p; setp.lt.u32 p, %2, 200; vote.sync." mode ".pred p, !p, -1; selp.u32 %0, 1, 0, p;")
#define REDUX(name) BLOCK(name, I32, I32, NONE, NONE, name " %0, %1, 0xffffffff;")
#define WARP(f, ...) EXPRESSION(#f, I64, I32, I32, BIT, f(__VA_ARGS__), EXACT)
#define SPECIAL(name) BLOCK("%" name, I32, NONE, NONE, NONE, "mov.u32 %0, %%" name ";")
#define HALF_OF_WARP (threadIdx.x % 2 == 0 ? 0x55555555U : 0xaaaaaaaaU)
SHUFFLE("up") SHUFFLE("down") SHUFFLE("bfly") SHUFFLE("idx") VOTE("all") VOTE("any") VOTE("uni")
REDUX("redux.sync.add.u32") REDUX("redux.sync.add.s32") REDUX("redux.sync.min.u32")
REDUX("redux.sync.min.s32") REDUX("redux.sync.max.u32") REDUX("redux.sync.max.s32")
REDUX("redux.sync.and.b32") REDUX("redux.sync.or.b32") REDUX("redux.sync.xor.b32") REDUX("match.any.sync.b32")
WARP(__shfl_sync, ~0U, x, z, 8) WARP(__shfl_up_sync, ~0U, x, z, 16) WARP(__shfl_down_sync, ~0U, x, z)
WARP(__shfl_xor_sync, HALF_OF_WARP, uint64_t{x} * y, z & ~1) WARP(__ballot_sync, HALF_OF_WARP, x & 1)
WARP(__any_sync, ~0U, y == 1) WARP(__all_sync, ~0U, y > 3) WARP(__uni_sync, ~0U, y > 3)
WARP(__match_any_sync, ~0U, static_cast<unsigned long long>(x) << 31) WARP(__reduce_add_sync, HALF_OF_WARP, x)
WARP(__reduce_max_sync, ~0U, x) WARP(__syncthreads_count, x & 1) WARP(__syncthreads_and, y > 3)
WARP(__syncthreads_or, y == 1)
EXPRESSION("__match_all_sync", I64, NONE, I32, NONE, [&] { int p; const uint64_t m = __match_all_sync(~0U, y > 3, &p); return m * 2 + p; }(), EXACT)
BLOCK("bar.red", I32, I32, NONE, NONE, ".reg .pred p; setp.lt.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p;")
BLOCK("elect", I32, NONE, NONE, NONE, ".reg .pred p; .reg .b32 l; elect.sync l|p, -1; selp.u32 %0, 7, l, p;")
SPECIAL("laneid") SPECIAL("lanemask_eq") SPECIAL("lanemask_lt") SPECIAL("lanemask_le")
SPECIAL("lanemask_gt") SPECIAL("lanemask_ge") SPECIAL("tid.x") SPECIAL("ntid.x") SPECIAL("ctaid.y")

// The result mixes what the instruction returns with what it leaves in memory.
#define ON_MEMORY(name, T, text)                                                                   \
  CASE(name, I64, T, T, T, NONE, (EXACT), *scratch = a; TYPE(T) r;                                 \
       asm volatile(text : "=" T##_(PICK_CONSTRAINT)(r) : "l"(scratch), INPUT(T, b), INPUT(T, c) : "memory"); \
       result = to_bits(r) * 3 + *scratch)
#define ATOM(name, T) ON_MEMORY(name, T, name " %0, [%1], %2;")
ATOM("atom.add.u32", I32) ATOM("atom.global.add.u64", I64) ATOM("atom.min.s32", I32) ATOM("atom.max.u64", I64)
ATOM("atom.inc.u32", I32) ATOM("atom.dec.u32", I32) ATOM("atom.and.relaxed.cta.b32", I32)
ATOM("atom.or.acquire.gpu.b64", I64) ATOM("atom.xor.release.sys.b32", I32) ATOM("atom.exch.acq_rel.gpu.b64", I64)
ON_MEMORY("atom.cas.b32", I32, "atom.cas.b32 %0, [%1], %2, %3;")
ON_MEMORY("atom.cas.b16", I16, "atom.cas.b16 %0, [%1], %2, %3;")
ON_MEMORY("red.add", I32, "red.global.add.u32 [%1+4], %2; ld.volatile.u32 %0, [%1+4];")
ON_MEMORY("ld.s8", I32, "st.u8 [%1+1], %2; ld.global.cg.s8 %0, [%1+1];")
ON_MEMORY("ld.v2", I32, "{.reg .b32 l, h; st.relaxed.gpu.v2.u16 [%1], {%2, %3}; ld.acquire.gpu.v2.u32 {l, h}, [%1]; sub.u32 %0, l, h;}")
#define ATOMIC(f, T, Argument)                                                                      \
  CASE(#f, I64, T, T, NONE, NONE, (EXACT), *scratch = a;                                            \
       result = to_bits(f(reinterpret_cast<Argument*>(scratch), static_cast<Argument>(b))); result += *scratch * 3)
ATOMIC(atomicMax_block, I32, unsigned) ATOMIC(atomicMin_system, I64, unsigned long long)
ATOMIC(atomicMin_block, I32, int) ATOMIC(atomicInc_block, I32, unsigned) ATOMIC(atomicDec_system, I32, unsigned)
ATOMIC(atomicAdd_block, I32, int) ATOMIC(atomicExch_system, I64, unsigned long long) ATOMIC(atomicInc, I32, unsigned)
// NOLINTEND(bugprone-macro-parentheses)
