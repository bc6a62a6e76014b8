// AMD's moves between lanes. No AMD GPU was at hand, so each is compared with a list of source
// lanes that the host builds from the ISA manual's description, with some lanes inactive.
#include <algorithm>
#include <numeric>

#include "harness.hpp"

namespace {

constexpr int kLanes = __AMDGCN_WAVEFRONT_SIZE;
constexpr int kNone = -1;
constexpr int kOld = 1000;
constexpr int kFirstValue = 100;
using Lanes = std::vector<int>;

__host__ __device__ bool is_active(int lane, bool sparse) { return !sparse || lane % 5 != 2; }

template <class Move>
__global__ void apply(int* out, bool sparse) {
  const int lane = static_cast<int>(threadIdx.x) % kLanes;
  if (is_active(lane, sparse)) out[threadIdx.x] = Move::on(kFirstValue + lane, lane);
}

// A lane gets `absent` if its source is missing or inactive, and kOld if `disabled` names it.
template <class Move>
void expect(const std::string& name, const Lanes& sources, int absent, uint64_t disabled = 0) {
  for (const bool sparse : {false, true}) {
    const Buffer<int> out(2 * kLanes);
    apply<Move><<<1, 2 * kLanes>>>(out.data(), sparse);
    const Lanes found = out.read();
    for (int thread = 0; thread < 2 * kLanes; ++thread) {
      const int lane = thread % kLanes;
      int wanted = sources[lane] != kNone && is_active(sources[lane], sparse)
                       ? kFirstValue + sources[lane]
                       : absent;
      if ((disabled >> lane & 1) != 0) wanted = kOld;
      require(!is_active(lane, sparse) || found[thread] == wanted,
              name + " in thread " + std::to_string(thread) + ": " + std::to_string(found[thread]));
    }
  }
}

// Rearranges each group of `size` lanes alike.
template <class Change>
Lanes in_groups(int size, Change change) {
  Lanes lanes(kLanes);
  std::iota(lanes.begin(), lanes.end(), 0);
  for (int* group = lanes.data(); group != lanes.data() + kLanes; group += size)
    change(group, group + size);
  return lanes;
}
Lanes rotated(int size, int left) {
  return in_groups(size, [=](int* a, int* b) { std::rotate(a, a + (left + size) % size, b); });
}
Lanes shifted(int size, int left) {
  return in_groups(size, [=](int* a, int* b) {
    std::rotate(a, a + (left + size) % size, b);
    std::fill_n(left > 0 ? b - left : a, std::abs(left), kNone);
  });
}
Lanes mirrored(int size) {
  return in_groups(size, [](int* a, int* b) { std::reverse(a, b); });
}
Lanes picked(const Lanes& picks) {
  return in_groups(static_cast<int>(picks.size()), [&](int* a, int*) {
    std::transform(picks.begin(), picks.end(), a, [first = *a](int pick) { return first + pick; });
  });
}

template <int kControl, bool kZero, int kRows = 15, int kBanks = 15>
struct Dpp {
  __device__ static int on(int value, int) {
    return __builtin_amdgcn_update_dpp(kOld, value, kControl, kRows, kBanks, kZero);
  }
};
template <int kControl, bool kZero = false>
void expect_dpp(const std::string& name, const Lanes& sources) {
  expect<Dpp<kControl, kZero>>(name, sources, kZero ? 0 : kOld);
}

template <int kPattern>
struct Swizzle {
  __device__ static int on(int value, int) { return __builtin_amdgcn_ds_swizzle(value, kPattern); }
};

#define MOVE(name, expression)                                                            \
  struct name {                                                                           \
    __device__ static int on(int value, [[maybe_unused]] int lane) { return expression; } \
  }
MOVE(Pull, __builtin_amdgcn_ds_bpermute((lane + 3) * 4, value));
MOVE(Push, __builtin_amdgcn_ds_permute((lane + 3) * 4, value));
MOVE(First, __builtin_amdgcn_readfirstlane(value));
MOVE(Read, __builtin_amdgcn_readlane(value, 9));
MOVE(Down, __shfl_down(value, 4, 8));
#if __AMDGCN_WAVEFRONT_SIZE == 32 && defined(__HIP_DEVICE_COMPILE__)
MOVE(Row, __builtin_amdgcn_permlane16(kOld, value, 0x89abcdef, 0x01234567, false, false));
MOVE(Across, __builtin_amdgcn_permlanex16(kOld, value, 0x89abcdef, 0x01234567, false, true));
MOVE(Dpp8, __builtin_amdgcn_mov_dpp8(value, 001234567));
#else
MOVE(Row, value);
MOVE(Across, value);
MOVE(Dpp8, value);
#endif

void test_dpp() {
  expect_dpp<0b01'00'11'11>("quad_perm", picked({3, 3, 0, 1}));
  expect_dpp<0x103>("row_shl", shifted(16, 3));
  expect_dpp<0x112, true>("row_shr", shifted(16, -2));
  expect_dpp<0x125>("row_ror", rotated(16, -5));
  expect_dpp<0x140>("row_mirror", mirrored(16));
  expect_dpp<0x141, true>("row_half_mirror", mirrored(8));
  expect_dpp<0x156>("row_share", picked(Lanes(16, 6)));
  expect<Dpp<0x111, true, 0b0101, 0b1110>>("row and bank masks", shifted(16, -1), 0,
                                           0xffff000fffff000f);
  if constexpr (kLanes == 32) {
    expect_dpp<0x163>("row_xmask", mirrored(4));
    expect<Row>("permlane16", mirrored(16), kOld);
    expect<Across>("permlanex16", mirrored(32), 0);
    expect<Dpp8>("dpp8", mirrored(8), 0);
  } else {
    expect_dpp<0x130>("wave_shl", shifted(64, 1));
    expect_dpp<0x134>("wave_rol", rotated(64, 1));
    expect_dpp<0x138, true>("wave_shr", shifted(64, -1));
    expect_dpp<0x13c>("wave_ror", rotated(64, -1));
    Lanes sources(16, kNone);
    for (const int last : {15, 31, 47}) sources.insert(sources.end(), 16, last);
    expect_dpp<0x142>("row_bcast:15", sources);
    sources.assign(32, kNone);
    sources.insert(sources.end(), 32, 31);
    expect_dpp<0x143>("row_bcast:31", sources);
  }
}

void test_other_moves() {
  expect<Swizzle<0x8000 | 0b00'10'01'01>>("swizzle quad", picked({1, 1, 2, 0}), 0);
  expect<Swizzle<0x1c1f>>("swizzle reverse 8", mirrored(8), 0);
  expect<Swizzle<0x1e0>>("swizzle broadcast 15", picked(Lanes(32, 15)), 0);
  expect<Swizzle<0xc020>>("swizzle rotate left", rotated(32, 1), 0);
  expect<Swizzle<0xc440>>("swizzle rotate right", rotated(32, -2), 0);
  expect<Pull>("bpermute", rotated(kLanes, 3), 0);
  expect<Push>("permute", rotated(kLanes, -3), 0);
  expect<First>("readfirstlane", Lanes(kLanes, 0), 0);
  expect<Read>("readlane", Lanes(kLanes, 9), 0);
  expect<Down>("shfl_down", picked({4, 5, 6, 7, 4, 5, 6, 7}), 0);
}

__global__ void vote() {
  const unsigned lane = threadIdx.x % kLanes;
  constexpr uint64_t kAll = ~uint64_t{0} >> (64 - kLanes);
  DEVICE_CHECK(__lane_id() == lane);
  DEVICE_CHECK(__syncthreads_count(lane < 3) == 6);
  DEVICE_CHECK(__syncthreads_or(threadIdx.x == 40) && !__syncthreads_and(threadIdx.x != 40));
  if (lane % 2 == 0) return;
  DEVICE_CHECK(__ballot(1) == (0xaaaaaaaaaaaaaaaa & kAll));
  DEVICE_CHECK(__ballot(lane < 6) == 0b101010);
  DEVICE_CHECK(__all(lane % 2) && __any(lane == 5) && !__any(lane == 4) && !__all(lane > 1));
  DEVICE_CHECK(__builtin_amdgcn_mbcnt_hi(0xaaaaaaaa, __builtin_amdgcn_mbcnt_lo(0xaaaaaaaa, 7)) ==
               7 + lane / 2);
}

}  // namespace

int main() {
  test_dpp();
  test_other_moves();
  vote<<<1, 2 * kLanes>>>();
  finish("votes");
  std::puts("passed");
}
