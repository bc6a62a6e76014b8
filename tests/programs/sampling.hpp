// Launches too large to run whole: what they still find, and what they must not claim.
#pragma once

#include "harness.hpp"

namespace sampling {

constexpr size_t kHuge = (size_t{1} << 31) + 1000;

template <class Index>
__global__ void add_one(int* data, size_t count) {
  const Index i = static_cast<Index>(blockIdx.x) * blockDim.x + threadIdx.x;  // at: last_block
  if (i < static_cast<long long>(count)) data[i] += 1;                        // at: last_block
}

PROGRAM(last_block, "index-overflow", "sample=1") {
  int* data = zeros<int>(kHuge);
  (fixed ? add_one<long long> : add_one<int>)<<<kHuge / 256 + 1, 256>>>(data, kHuge);
  return read(data) == 1 && read(data + kHuge - 1) == 1 && read(data + (1U << 29)) == 1;
}

template <class Index>
__global__ void add_one_striding(int* data, long long count) {
  for (Index i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
       i += blockDim.x * gridDim.x) {  // at: grid_stride
    data[i] += 1;                      // at: grid_stride
  }
}

PROGRAM(grid_stride, "index-overflow", "sample=1") {
  int* data = zeros<int>(kHuge);
  (fixed ? add_one_striding<long long> : add_one_striding<int>)<<<120, 256>>>(data, kHuge);
  return read(data) == 1 && read(data + kHuge - 1) == 1;
}

__global__ void clear_to(char* data, size_t end) {
  for (size_t i = 0; i < end; ++i) data[i] = 7;  // at: one_long_loop
}

PROGRAM(one_long_loop, "device-buffer-overflow", "sample=1") {
  char* data = allocate<char>(4 * kHuge);
  clear_to<<<1, 1>>>(data, 4 * kHuge + (fixed ? 0 : 1));
  return read(data + 4 * kHuge - 1) == 7;
}

__global__ void sum_tiles(const int* in, size_t tiles, size_t* out) {
  __shared__ int tile[64];
  size_t sum = 0;
  for (size_t i = 0; i < tiles; ++i) {
    tile[threadIdx.x] = in[i * 64 + threadIdx.x] + 1;  // at: long_loop_with_barriers
    __syncthreads();
    sum += tile[63 - threadIdx.x];
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}

// Fails unless `value` is right or unknown.
__global__ void expect(const size_t* value, size_t right, int* nowhere) {
  if (*value != right) *nowhere = 1;
}

PROGRAM(long_loop_with_barriers, "device-buffer-overflow", "sample=1") {
  const size_t tiles = kHuge / 64;
  auto* out = allocate<size_t>(64);
  sum_tiles<<<1, 64>>>(zeros<int>(kHuge), tiles + (fixed ? 0 : 1), out);
  expect<<<1, 1>>>(out, tiles, nullptr);
  return true;
}

__global__ void count_threads(unsigned long long* count) { atomicAdd(count, 1ULL); }
__global__ void flag_one_block(size_t* flag, unsigned block) {
  if (blockIdx.x == block && threadIdx.x == 0) *flag = 1;
}
__global__ void run_total(size_t* totals, size_t count) {
  for (size_t i = 1; i < count; ++i) totals[i] = totals[i - 1] + 1;
}

PROGRAM(partial_results_are_unknown, "clean", "sample=1") {
  auto* count = zeros<unsigned long long>(1);
  count_threads<<<1 << 20, 256>>>(count);
  expect<<<1, 1>>>(reinterpret_cast<size_t*>(count), size_t{256} << 20, nullptr);
  auto* flag = zeros<size_t>(1);
  flag_one_block<<<1 << 20, 256>>>(flag, 123456);
  expect<<<1, 1>>>(flag, 1, nullptr);
  auto* totals = zeros<size_t>(kHuge);
  run_total<<<1, 1>>>(totals, kHuge);
  expect<<<1, 1>>>(totals + kHuge - 1, kHuge - 1, nullptr);
  return true;
}

__global__ void number(size_t* out) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  out[i] = i;
}

PROGRAM(sampled_results_are_judged, "invalid-pointer", "sample=1") {
  constexpr size_t kCount = size_t{256} << 22;
  auto* out = allocate<size_t>(kCount);
  number<<<1 << 22, 256>>>(out);
  expect<<<1, 1>>>(out + kCount / 3, 0, nullptr);
  expect<<<1, 1>>>(out + kCount - 1, fixed ? kCount - 1 : 0, nullptr);
  return true;
}

__global__ void pass_on(int* flags) {
  if (threadIdx.x != 0) return;
  while (blockIdx.x > 0 && atomicAdd(&flags[blockIdx.x - 1], 0) == 0) continue;
  atomicExch(&flags[blockIdx.x], 1);
}

PROGRAM(waiting_for_a_skipped_block, "clean", "sample=1") {
  pass_on<<<1 << 20, 256>>>(zeros<int>(1 << 20));
  return true;
}

PROGRAM(host_reads_unknown, "clean", "sample=1") {
  auto* flag = zeros<size_t>(1);
  flag_one_block<<<1 << 20, 256>>>(flag, 123456);
  clear_to<<<1, 1>>>(allocate<char>(1), read(flag) == 1 ? 1 : 2);
  return true;
}

}  // namespace sampling
