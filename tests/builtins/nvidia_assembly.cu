// Inline PTX beyond single instructions: state that spans asm statements, shared addresses, copies
// and barriers. The argument picks a misuse instead.
#include "harness.hpp"

namespace {

__device__ uint32_t shared_address(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

__device__ __forceinline__ uint32_t add_first(uint32_t a, uint32_t b) {
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}
__device__ __forceinline__ uint32_t add_last(uint32_t a, uint32_t b) {
  asm volatile("addc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

__global__ void spanning_state() {
  const uint32_t low = add_first(0xfffffff0, threadIdx.x);
  const uint32_t high = add_last(1, 2);
  DEVICE_CHECK((uint64_t{high} << 32 | low) == 0x3fffffff0 + threadIdx.x);

  uint32_t picked = 0;
  asm volatile("{ .reg .pred odd;");
  asm volatile("setp.ne.u32 odd, %0, 0;" : : "r"(threadIdx.x % 2));
  asm volatile("selp.u32 %0, %1, %2 * 2, odd; }" : "=r"(picked) : "n"(5), "n"(-3));
  DEVICE_CHECK(picked == (threadIdx.x % 2 != 0 ? 5U : -6U));
}

__global__ void shared_addresses(int overrun) {
  __shared__ alignas(16) uint32_t words[64];
  const uint32_t mine = shared_address(words) + threadIdx.x * 8;
  asm volatile("st.shared.v2.u32 [%0], {%1, %1};"
               :
               : "r"(mine + overrun), "r"(threadIdx.x)
               : "memory");
  asm volatile("bar.warp.sync -1;" : : : "memory");
  uint32_t value = 0;
  asm volatile("{ .reg .u64 a; cvta.to.shared.u64 a, %1; ld.shared.u32 %0, [a+%2]; }"
               : "=r"(value)
               : "l"(words), "n"(20)
               : "memory");
  DEVICE_CHECK(value == 2 &&
               *static_cast<uint32_t*>(__cvta_shared_to_generic(mine)) == threadIdx.x);
  DEVICE_CHECK(__isShared(words) && !__isGlobal(words));
}

// The last thread's 16 bytes reach past the source, so it asks for 6 of them.
__global__ void copy_async(const uint16_t* source, uint32_t tail_bytes) {
  __shared__ alignas(16) uint16_t tile[32 * 8];
  asm volatile(
      "cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;\n cp.async.commit_group;\n "
      "cp.async.wait_group 0;"
      :
      : "r"(shared_address(tile + threadIdx.x * 8)), "l"(source + threadIdx.x * 8),
        "r"(threadIdx.x == 31 ? tail_bytes : 16)
      : "memory");
  __syncthreads();
  DEVICE_CHECK(tile[threadIdx.x + 224] == (threadIdx.x < 27 ? 7 : 0));
}

// The first warp produces and goes on; the second waits for it.
__global__ void named_barrier() {
  __shared__ uint32_t handed[32];
  if (threadIdx.x < 32) {
    handed[threadIdx.x] = threadIdx.x * 3;
    asm volatile("bar.arrive 1, 64;" : : : "memory");
  } else if (threadIdx.x < 64) {
    asm volatile("bar.sync 1, 64;" : : : "memory");
    DEVICE_CHECK(handed[63 - threadIdx.x] == (63 - threadIdx.x) * 3);
  }
}

__global__ void real_atomics(float* sum, uint32_t* pair) {
  asm volatile("red.global.add.f32 [%0], 0f3F000000;" : : "l"(sum) : "memory");
  asm volatile("red.add.noftz.f16x2 [%0], %1;" : : "l"(pair), "r"(0x40003c00) : "memory");
}

// Lane 0 reads lane 16, which is not there. That is harmless until the value is used.
__global__ void absent_lane(int* out, bool use) {
  const int value = __shfl_down_sync(0xffff, 1, 16);
  if (use) out[threadIdx.x] = value + 1;
}

#ifndef __NVCC__
// Libraries from before Volta shuffle and vote with no mask, which nvcc no longer accepts.
__global__ void without_masks() {
  const int lane = static_cast<int>(threadIdx.x % 32);
  int sum = lane;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor(sum, step);
  DEVICE_CHECK(sum == 496 &&
               __shfl_down(lane * 0.5F, 2, 8) == (lane % 8 < 6 ? lane + 2 : lane) * 0.5F);
  DEVICE_CHECK(__ballot(lane < 3) == 7 && __any(lane == 9) && !__all(lane > 0));
  int scanned = lane;
  uint32_t votes = 0;
  asm volatile(
      "{ .reg .b32 r; .reg .pred p; shfl.up.b32 r|p, %0, 1, 0; @p add.s32 %0, r, %0;"
      "vote.ballot.b32 %1, p; }"
      : "+r"(scanned), "=r"(votes));
  DEVICE_CHECK(scanned == (lane == 0 ? 0 : 2 * lane - 1) && votes == ~1U);
}

__global__ void unknown_instructions(int which) {
  uint32_t x = 1;
  asm volatile("{ .reg .pred p; setp.eq.s32 p, %1, 1; @p frobnicate.b32 %0; }"
               : "+r"(x)
               : "r"(which));
  if (which == 2) asm volatile("add.sideways.u32 %0, %0, 1;" : "+r"(x));
  if (which == 3) asm volatile("ld.sideways.u32 %0, [%1];" : "=r"(x) : "l"(&x));
  if (which == 4) asm volatile("mov.u32 %0, 1 1;" : "=r"(x));
}
#endif

}  // namespace

int main(int argc, char** argv) {
  const std::string misuse = argc > 1 ? argv[1] : "";
  spanning_state<<<1, 32>>>();
  shared_addresses<<<1, 32>>>(misuse == "shared" ? 8 : 0);
  const Buffer<uint16_t> source(std::vector<uint16_t>(251, 7));
  copy_async<<<1, 32>>>(source.data(), misuse == "copy" ? 16 : 6);
  named_barrier<<<1, 96>>>();
  const Buffer<int> out(16);
  absent_lane<<<1, 16>>>(out.data(), misuse == "lane");
#ifndef __NVCC__
  without_masks<<<1, 64>>>();
  unknown_instructions<<<1, 1>>>(static_cast<int>(std::strtol(misuse.c_str(), nullptr, 10)));
#endif
  const Buffer<float> sum(1);
  const Buffer<uint32_t> pair(1);
  real_atomics<<<2, 32>>>(sum.data(), pair.data());
  finish("the kernels");
  require(sum.read()[0] == 32 && pair.read()[0] == 0x58005400, "atomics on reals");
  std::puts("passed");
}
