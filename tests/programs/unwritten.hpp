// Uses of unwritten values, and the moves of them that are harmless.
#pragma once

#include "harness.hpp"

namespace unwritten {

__global__ void scale(const float* in, float* out) {
  const float value = in[threadIdx.x];  // at: computed_and_stored
  out[threadIdx.x] = 2 * value;         // at: computed_and_stored
}

PROGRAM(computed_and_stored, "uninitialized-read", "") {
  float* in = allocate<float>(8);
  (void)GPU(Memset)(in, 0, (fixed ? 8 : 7) * sizeof(float));
  scale<<<1, 8>>>(in, allocate<float>(8));
  return true;
}

__global__ void gather(const int* in, int* out, int written) {
  __shared__ int index[4];
  if (static_cast<int>(threadIdx.x) < written) index[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = in[index[threadIdx.x]];  // at: forms_address
}

PROGRAM(forms_address, "uninitialized-read", "") {
  int* out = allocate<int>(4);
  gather<<<1, 4>>>(counting<int>(4), out, fixed ? 4 : 3);
  return read(out + 3) == 3;
}

__global__ void choose(int* out, int mode) {
  int limits[2];
  limits[mode] = 5;
  if (limits[1] > 3) *out = 1;  // at: decides_branch
}

PROGRAM(decides_branch, "uninitialized-read", "") {
  int* out = zeros<int>(1);
  choose<<<1, 1>>>(out, fixed ? 1 : 0);
  return read(out) == 1;
}

// A written flag shares its word with an unwritten value, through a shuffle and through memory.
__global__ void pack(const unsigned short* values, unsigned* words, int* out) {
  const unsigned word = 1U | static_cast<unsigned>(values[threadIdx.x]) << 16;
  words[threadIdx.x] = shuffle_xor(static_cast<int>(word), 1);
  if ((words[threadIdx.x] & 0xffff) == 1) atomicAdd(out, 1);
}

PROGRAM(packed_with_a_flag, "clean", "") {
  int* out = zeros<int>(1);
  pack<<<1, 32>>>(allocate<unsigned short>(32), allocate<unsigned>(32), out);
  return read(out) == 32;
}

// An exclusive scan takes each lane's own term back out. Only the first of each pair has one.
__global__ void scan_pairs(const int* terms, int* out, bool cancels) {
  const int term = terms[threadIdx.x];
  const int first = shuffle_xor(term, 1);
  if (threadIdx.x == 0) return;
  const int difference = cancels ? first + term - term : terms[2] - term;
  if (difference == 0) *out = 1;  // at: difference_of_unwritten
}

PROGRAM(difference_of_unwritten, "uninitialized-read", "") {
  int* terms = allocate<int>(3);
  int* out = zeros<int>(1);
  (void)GPU(Memset)(terms, 0, sizeof(int));
  scan_pairs<<<1, 2>>>(terms, out, fixed);
  return read(out) == 1;
}

// Each thread writes four bits of a word that starts unwritten, by swapping all of it.
__global__ void pack_nibbles(int* out) {
  __shared__ unsigned word;
  const unsigned shift = 4 * threadIdx.x, rest = ~(15U << shift);
  unsigned found = word, expected;
  do {
    expected = found;
    found = atomicCAS(&word, expected, (expected & rest) | (threadIdx.x / 4) << shift);
  } while (found != expected);
  __syncthreads();
  *out = static_cast<int>(word) + 1;  // at: swapped_in_parts
}

PROGRAM(swapped_in_parts, "uninitialized-read", "") {
  int* out = allocate<int>(1);
  pack_nibbles<<<1, fixed ? 8 : 6>>>(out);
  return read(out) == 0x11110001;
}

// Swaps excuse neither a lock that nothing has cleared, nor a sum that starts unwritten.
__global__ void add_by_swaps(unsigned* lock, unsigned free, unsigned* sum) {
  while (atomicCAS(lock, free, 1) != free) continue;
  unsigned found = *sum, expected;
  do {
    expected = found;
    found = atomicCAS(sum, expected, expected + 3);  // at: swapped_sum
  } while (found != expected);
}

inline bool adds_by_swaps(unsigned* lock, unsigned* sum) {
  add_by_swaps<<<1, 1>>>(lock, 0, sum);
  return read(sum) == 3;
}
PROGRAM(swapped_lock, "uninitialized-read", "") {
  return adds_by_swaps(fixed ? zeros<unsigned>(1) : allocate<unsigned>(1), zeros<unsigned>(1));
}
PROGRAM(swapped_sum, "uninitialized-read", "") {
  return adds_by_swaps(zeros<unsigned>(1), fixed ? zeros<unsigned>(1) : allocate<unsigned>(1));
}

// Each of two blocks stores a whole tile of partial sums, although only `count` inputs are written.
__global__ void split_sums(const int* in, int* workspace) {
  const int sum = 3 * in[threadIdx.x];            // at: edge_is_copied edge_when_strict
  workspace[blockIdx.x * 8 + threadIdx.x] = sum;  // at: edge_is_summed edge_is_index edge_is_left
}

__global__ void join_sums(const int* workspace, int* out, unsigned count) {
  const int sum = workspace[threadIdx.x] + workspace[8 + threadIdx.x];
  if (threadIdx.x < count) out[threadIdx.x] = sum;
}

__global__ void look_up(const int* workspace, int* out, unsigned which) {
  *out = workspace[workspace[which] & 1];  // at: edge_is_index
}

inline int* workspace_with_edge(size_t count = 5) {
  int* in = allocate<int>(8);
  int* workspace = allocate<int>(16);
  (void)GPU(Memcpy)(in, counting<int>(count), count * sizeof(int), GPU(MemcpyDeviceToDevice));
  split_sums<<<2, 8>>>(in, workspace);
  return workspace;
}

PROGRAM(edge_is_summed, "uninitialized-read", "") {
  int* out = zeros<int>(8);
  join_sums<<<1, 8>>>(workspace_with_edge(), out, fixed ? 5 : 6);
  return read(out + 4) == 24;
}

PROGRAM(edge_is_index, "uninitialized-read", "") {
  int* out = zeros<int>(1);
  look_up<<<1, 1>>>(workspace_with_edge(), out, fixed ? 1 : 5);
  return read(out) == 3;
}

PROGRAM(edge_is_copied, "uninitialized-read", "") {
  const int* workspace = workspace_with_edge();
  join_sums<<<1, 8>>>(workspace, allocate<int>(8), 5);
  return read(workspace + (fixed ? 4 : 5)) == 12;
}

// No later kernel is given the buffer, so it is a result.
PROGRAM(edge_is_left, "uninitialized-read", "") {
  const int* other = zeros<int>(16);
  const int* workspace = workspace_with_edge();
  join_sums<<<1, 8>>>(fixed ? workspace : other, allocate<int>(8), 5);
  return GPU(DeviceSynchronize)() == GPU(Success);
}

__global__ void split_and_join(const int* in, int* workspace, int* out, unsigned count) {
  __shared__ int tile[8];
  workspace[threadIdx.x] = 3 * in[threadIdx.x];  // at: edge_within_launch
  __syncthreads();
  tile[7 - threadIdx.x] = workspace[7 - threadIdx.x];
  __syncthreads();
  if (threadIdx.x < count) out[threadIdx.x] = tile[threadIdx.x] + 1;
}

PROGRAM(edge_within_launch, "uninitialized-read", "") {
  int* in = allocate<int>(8);
  int* out = zeros<int>(8);
  (void)GPU(Memcpy)(in, counting<int>(5), 5 * sizeof(int), GPU(MemcpyDeviceToDevice));
  split_and_join<<<1, 8>>>(in, allocate<int>(8), out, fixed ? 5 : 6);
  return read(out + 4) == 13;
}

PROGRAM(edge_when_strict, "uninitialized-read", "strict=1") {
  int* out = zeros<int>(8);
  join_sums<<<1, 8>>>(workspace_with_edge(fixed ? 8 : 5), out, 5);
  return read(out + 4) == 24;
}

}  // namespace unwritten
