// AMD: votes and moves between the lanes of a wave, as the ISA manuals define them.
// Controls and patterns are immediates, so the branches on them fold away.
#include "compiler/library/amd/instruction.hpp"

namespace warpfuzz::library {

static uint64_t ballot(bool vote) {
  __wf_exchange(vote);
  return __wf_ballot();
}

WARPFUZZ_BUILTIN("llvm.amdgcn.ballot", uint64_t, bool vote) { return ballot(vote); }
WARPFUZZ_BUILTIN("llvm.amdgcn.inverse.ballot", bool, uint64_t mask) {
  return has_lane(mask, lane());
}
WARPFUZZ_BUILTIN("__ockl_wfany_i32", bool, int32_t vote) { return ballot(vote != 0) != 0; }
WARPFUZZ_BUILTIN("__ockl_wfall_i32", bool, int32_t vote) { return ballot(vote == 0) == 0; }
WARPFUZZ_BUILTIN("__ockl_wfsame_i32", bool, int32_t vote) {
  const uint64_t votes = ballot(vote != 0);
  return either(votes == 0, votes == __wf_peers());
}
WARPFUZZ_BUILTIN("__ockl_activelane_u32", uint32_t) {
  __wf_exchange(0);
  return __builtin_popcountll(__wf_peers() & lanes_below(lane()));
}

// `predicate` is numbered as in LLVM's icmp.
template <class Unsigned, class Signed>
static bool compare_integers(Unsigned a, Unsigned b, uint32_t predicate) {
  switch (predicate) {
    case 32: return a == b;
    case 33: return a != b;
    case 34: return a > b;
    case 35: return a >= b;
    case 36: return a < b;
    case 37: return a <= b;
    case 38: return as<Signed>(a) > as<Signed>(b);
    case 39: return as<Signed>(a) >= as<Signed>(b);
    case 40: return as<Signed>(a) < as<Signed>(b);
    default: return as<Signed>(a) <= as<Signed>(b);
  }
}
// LLVM's fcmp predicates have a bit each for equal, greater, less and unordered.
static bool compare_reals(double a, double b, uint32_t predicate) {
  return (predicate & choose(a == b, 1, choose(a > b, 2, choose(a < b, 4, 8)))) != 0;
}
#define COMPARE(kind, type, T, ...)                                                      \
  WARPFUZZ_BUILTIN("llvm.amdgcn." kind ".i32." type, uint64_t, T a, T b, uint32_t how) { \
    return ballot(__VA_ARGS__(a, b, how));                                               \
  }                                                                                      \
  WARPFUZZ_BUILTIN("llvm.amdgcn." kind ".i64." type, uint64_t, T a, T b, uint32_t how) { \
    return ballot(__VA_ARGS__(a, b, how));                                               \
  }
COMPARE("icmp", "i32", uint32_t, compare_integers<uint32_t, int32_t>)
COMPARE("icmp", "i64", uint64_t, compare_integers<uint64_t, int64_t>)
COMPARE("fcmp", "f32", float, compare_reals)
COMPARE("fcmp", "f64", double, compare_reals)

// All ones is how HIP asks for the lane's number, and deserves to fold to just that.
WARPFUZZ_BUILTIN("llvm.amdgcn.mbcnt.lo", uint32_t, uint32_t mask, uint32_t base) {
  const uint32_t count = __builtin_popcountll(mask & lanes_below(lane()));
  return base + choose(mask == ~0U, lesser(lane(), 32U), count);
}
WARPFUZZ_BUILTIN("llvm.amdgcn.mbcnt.hi", uint32_t, uint32_t mask, uint32_t base) {
  const uint32_t count = __builtin_popcountll(mask & lanes_below(lane()) >> 32);
  return base + choose(mask == ~0U, __builtin_elementwise_sub_sat(lane(), 32U), count);
}

static uint32_t lane_at(uint32_t byte_address) {
  return byte_address >> 2 & (__wf_lane_count() - 1);
}
WARPFUZZ_BUILTIN("llvm.amdgcn.ds.bpermute", uint64_t, uint32_t address, uint32_t value) {
  __wf_exchange(value);
  return peer_value_or(lane_at(address), 0);
}
// Of several lanes that write to one, the highest wins.
WARPFUZZ_BUILTIN("llvm.amdgcn.ds.permute", uint32_t, uint32_t address, uint32_t value) {
  __wf_exchange(join(value, lane_at(address)));
  uint64_t result = 0;
  for_each_peer(
      [&](uint32_t, uint64_t offer) { result = choose(offer >> 32 == lane(), offer, result); });
  return result;
}

// The source of lane `i` within its 32 lanes.
static uint32_t swizzle_source(uint32_t i, uint32_t pattern) {
  const uint32_t mask = pattern & 31;
  const uint32_t middle = pattern >> 5 & 31;
  if (pattern >= 0xe000) {
    return (__builtin_bitreverse32(i) >> 27 >> __builtin_popcount(mask)) | (i & mask);
  }
  if (pattern >= 0xc000) {
    const uint32_t rotation = (pattern & 0x400) != 0 ? 32 - middle : middle;
    return (i & mask) | ((i + rotation) & ~mask & 31);
  }
  if (pattern >= 0x8000) return (i & ~3U) | (pattern >> (i & 3) * 2 & 3);
  return ((i & mask) | middle) ^ (pattern >> 10 & 31);
}
WARPFUZZ_BUILTIN("llvm.amdgcn.ds.swizzle", uint64_t, uint32_t value, uint32_t pattern) {
  __wf_exchange(value);
  return peer_value_or((lane() & 32) | swizzle_source(lane() & 31, pattern & 0xffff), 0);
}

// The source of lane `i` under a DPP control, or kNoLane if the shift leaves it none.
constexpr uint32_t kNoLane = 64;
static uint32_t dpp_source(uint32_t i, uint32_t control) {
  const uint32_t row = i & ~15U;
  const uint32_t column = i & 15;
  const uint32_t n = control & 15;
  if (control < 0x100) return (i & ~3U) | (control >> (i & 3) * 2 & 3);  // quad_perm
  switch (control & ~15U) {
    case 0x100: return choose(column + n < 16, i + n, kNoLane);  // row_shl
    case 0x110: return choose(column >= n, i - n, kNoLane);      // row_shr
    case 0x120: return row | ((column - n) & 15);                // row_ror
    case 0x150: return row | n;                                  // row_share, row_newbcast
    case 0x160: return i ^ n;                                    // row_xmask
    default: break;
  }
  switch (control) {
    case 0x130: return i + 1;                              // wave_shl
    case 0x134: return (i + 1) & 63;                       // wave_rol
    case 0x138: return choose(i > 0, i - 1, kNoLane);      // wave_shr
    case 0x13c: return (i - 1) & 63;                       // wave_ror
    case 0x140: return i ^ 15;                             // row_mirror
    case 0x141: return i ^ 7;                              // row_half_mirror
    case 0x142: return choose(i >= 16, row - 1, kNoLane);  // row_bcast:15
    case 0x143: return choose(i >= 32, 31U, kNoLane);      // row_bcast:31
    default: __wf_unsupported("a reserved DPP control");
  }
}
static uint64_t dpp(uint64_t old, uint64_t value, uint32_t control, uint32_t rows, uint32_t banks,
                    bool zero_if_absent) {
  __wf_exchange(value);
  const uint32_t source = dpp_source(lane(), control);
  const uint64_t absent = choose<uint64_t>(zero_if_absent, 0, old);
  const uint64_t moved = choose(source < kNoLane, peer_value_or(source & 63, absent), absent);
  const bool row_on = either(rows == 15, has_lane(rows, lane() >> 4));
  const bool bank_on = either(banks == 15, has_lane(banks, lane() >> 2 & 3));
  return choose(both(row_on, bank_on), moved, old);
}
WARPFUZZ_BUILTIN("llvm.amdgcn.update.dpp", uint64_t, uint64_t old, uint64_t value, uint32_t control,
                 uint32_t rows, uint32_t banks, bool zero_if_absent) {
  return dpp(old, value, control, rows, banks, zero_if_absent);
}
// The instruction is used in place, so a lane that gets nothing keeps its own value.
WARPFUZZ_BUILTIN("llvm.amdgcn.mov.dpp", uint64_t, uint64_t value, uint32_t control, uint32_t rows,
                 uint32_t banks, bool zero_if_absent) {
  return dpp(value, value, control, rows, banks, zero_if_absent);
}
// Above the value is whether the lane runs the instruction that it is for.
INSTRUCTION("dpp", uint64_t, uint32_t value, uint32_t control, uint32_t rows, uint32_t banks,
            uint32_t zero_if_absent) {
  const uint32_t moved = dpp(0, value, control, 15, 15, true);
  return join(moved, dpp(1, 0, control, rows, banks, zero_if_absent != 0) == 0);
}
WARPFUZZ_BUILTIN("llvm.amdgcn.mov.dpp8", uint64_t, uint64_t value, uint32_t selectors) {
  __wf_exchange(value);
  return peer_value_or((lane() & ~7U) | (selectors >> (lane() & 7) * 3 & 7), 0);
}

// An inactive lane's register holds whatever was last put there, which no thread here can know.
static uint64_t permute_row(uint32_t row, uint64_t old, uint64_t value, uint64_t selectors,
                            bool fetch_inactive, bool zero_if_absent) {
  __wf_exchange(value);
  const uint64_t absent = choose<uint64_t>(zero_if_absent, 0, old);
  return peer_value_or(row | (selectors >> (lane() & 15) * 4 & 15),
                       choose(fetch_inactive, __wf_unwritten(), absent));
}
WARPFUZZ_BUILTIN("llvm.amdgcn.permlane16", uint64_t, uint64_t old, uint64_t value, uint32_t low,
                 uint32_t high, bool fetch_inactive, bool zero_if_absent) {
  return permute_row(lane() & ~15U, old, value, join(low, high), fetch_inactive, zero_if_absent);
}
WARPFUZZ_BUILTIN("llvm.amdgcn.permlanex16", uint64_t, uint64_t old, uint64_t value, uint32_t low,
                 uint32_t high, bool fetch_inactive, bool zero_if_absent) {
  return permute_row((lane() & ~15U) ^ 16, old, value, join(low, high), fetch_inactive,
                     zero_if_absent);
}
WARPFUZZ_BUILTIN("llvm.amdgcn.readlane", uint64_t, uint64_t value, uint32_t source) {
  __wf_exchange(value);
  return peer_value_or(source & (__wf_lane_count() - 1), __wf_unwritten());
}
WARPFUZZ_BUILTIN("llvm.amdgcn.readfirstlane", uint64_t, uint64_t value) {
  __wf_exchange(value);
  return __wf_peer_value(__builtin_ctzll(__wf_peers()));
}
WARPFUZZ_BUILTIN("llvm.amdgcn.writelane", uint64_t, uint64_t value, uint32_t target, uint64_t old) {
  return choose(lane() == (target & (__wf_lane_count() - 1)), value, old);
}

template <class T, class Combine>
static T reduce(T value, Combine combine) {
  __wf_exchange(value);
  T result = value;
  for_each_peer([&](uint32_t peer, uint64_t offer) {
    result = choose<T>(peer == lane(), result, combine(result, static_cast<T>(offer)));
  });
  return result;
}
#define REDUCE_AS(name, T, expression)                              \
  WARPFUZZ_BUILTIN("__ockl_wfred_" name, T, T value) {              \
    return reduce(value, [](T a, T b) -> T { return expression; }); \
  }
#define REDUCE(name, expression)               \
  REDUCE_AS(name "_i32", int32_t, expression)  \
  REDUCE_AS(name "_u32", uint32_t, expression) \
  REDUCE_AS(name "_i64", int64_t, expression)  \
  REDUCE_AS(name "_u64", uint64_t, expression)
REDUCE("add", uint64_t(a) + uint64_t(b))
REDUCE("min", lesser(a, b))
REDUCE("max", greater(a, b))
REDUCE("and", (a & b))
REDUCE("or", (a | b))
REDUCE("xor", (a ^ b))

// Every lane combines doubles in one order and rounds once, so all get the same result.
#define REDUCE_REALS_AS(name, T, Bits, identity, expression) \
  WARPFUZZ_BUILTIN("__ockl_wfred_" name, Bits, Bits value) { \
    __wf_exchange(value);                                    \
    double a = identity;                                     \
    for_each_peer([&](uint32_t, uint64_t offer) {            \
      const double b = as<T>(static_cast<Bits>(offer));      \
      a = expression;                                        \
    });                                                      \
    return as<Bits>(static_cast<T>(a));                      \
  }
#define REDUCE_REALS(name, identity, expression)                      \
  REDUCE_REALS_AS(name "_f16", Half, uint16_t, identity, expression)  \
  REDUCE_REALS_AS(name "_f32", float, uint32_t, identity, expression) \
  REDUCE_REALS_AS(name "_f64", double, uint64_t, identity, expression)
REDUCE_REALS("add", -0.0, a + b)
REDUCE_REALS("min", __builtin_nan(""), __builtin_fmin(a, b))
REDUCE_REALS("max", __builtin_nan(""), __builtin_fmax(a, b))

}  // namespace warpfuzz::library
