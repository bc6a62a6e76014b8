// Faults in and around matrix instructions, and AMD's buffer instructions.
#pragma once

#include "harness.hpp"

#ifndef __HIP__
#include <mma.h>

namespace matrices {

namespace wmma = nvcuda::wmma;
using Sums = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__global__ void copy_tiles(const float* in, int stride, int rows, int skew, float* out) {
  if (threadIdx.x >= rows) return;
  Sums tile;
  constexpr auto kRows = wmma::mem_row_major;
  in += blockIdx.x * 16 + threadIdx.x / 16 * skew;
  load_matrix_sync(tile, in, stride, kRows);  // at: tile_past_end tile_stride tile_part_warp skew
  wmma::store_matrix_sync(out + blockIdx.x * 256, tile, 16, wmma::mem_col_major);
}

inline bool copy_is_right(int elements, int stride, int threads, int skew = 0) {
  float* out = allocate<float>(512);
  copy_tiles<<<2, 32>>>(counting<float>(elements), stride, threads, skew, out);
  return read(out + 256 + 3 * 16 + 5) == 5 * stride + 16 + 3;
}

PROGRAM(tile_past_end, "device-buffer-overflow", "") {
  return copy_is_right(fixed ? 512 : 508, 32, 32);
}
PROGRAM(tile_stride, "misaligned-access", "") { return copy_is_right(1024, fixed ? 36 : 34, 32); }
// skew says: All lanes must give wmma the same pointer and stride
PROGRAM(skew, "invalid-pointer", "") { return copy_is_right(1024, 32, 32, fixed ? 0 : 16); }
// tile_part_warp says: needs the whole warp, but lanes 0xfff00000 never arrive
// tile_part_warp says: has returned
PROGRAM(tile_part_warp, "invalid-lane-mask", "") { return copy_is_right(512, 32, fixed ? 32 : 20); }

__device__ inline unsigned load_square(const unsigned* row) {
  unsigned pair;
  asm volatile(  // at: square_race square_in_branch square_strict
      "ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];"
      : "=r"(pair)
      : "l"(row)
      : "memory");
  return pair;
}

// Only the first eight lanes give an address, so those of the others may be anything.
__global__ void read_square(unsigned other, bool barrier, unsigned readers, unsigned* out) {
  __shared__ __align__(16) unsigned tile[64];
  tile[threadIdx.x] = threadIdx.x;  // at: square_race square_strict
  if (barrier) __syncthreads();
  if (threadIdx.x % 32 < readers)
    out[threadIdx.x] = load_square(tile + ((threadIdx.x & 32) ^ other) + threadIdx.x % 32 * 4);
  __syncthreads();
}

inline bool square_is_right(unsigned other, bool barrier, unsigned readers) {
  auto* out = allocate<unsigned>(64);
  read_square<<<1, 64>>>(other, barrier, readers, out);
  return read(out + 7) == 7 + other;
}

PROGRAM(square_race, "shared-race", "") { return square_is_right(32, fixed, 32); }
PROGRAM(square_from_own_warp, "clean", "") { return square_is_right(0, false, 32); }
PROGRAM(square_strict, "shared-race", "strict=1") { return square_is_right(0, fixed, 32); }
// square_in_branch says: waits here instead
PROGRAM(square_in_branch, "invalid-lane-mask", "") {
  return square_is_right(0, true, fixed ? 32 : 8);
}

// A has `rows` by `depth` written bytes, and B is zero from `zeros_from` on. Five rows are stored.
__global__ void multiply_bytes(int rows, int depth, int zeros_from, int* out) {
  __shared__ __align__(16) unsigned char tile[8][16];
  for (int i = threadIdx.x; i < 128; i += 32) {
    if (i / 16 < rows && i % 16 < depth) tile[i / 16][i % 16] = 2;
  }
  __syncwarp();
  const auto* words = reinterpret_cast<unsigned*>(tile);
  const unsigned a = words[threadIdx.x];  // at: unwritten_row unwritten_column
  const unsigned b = threadIdx.x % 4 * 4 < zeros_from ? 0x01010101 : 0;
  int d[2] = {};
  asm("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+r"(d[0]), "+r"(d[1])
      : "r"(a), "r"(b));
  if (threadIdx.x / 4 < 5) out[threadIdx.x] = d[1];  // at: unwritten_row unwritten_column
}

PROGRAM(unwritten_row, "uninitialized-read", "") {
  int* out = allocate<int>(32);
  multiply_bytes<<<1, 32>>>(fixed ? 5 : 4, 16, 16, out);
  return read(out + 19) == 32;
}

PROGRAM(unwritten_column, "uninitialized-read", "") {
  int* out = allocate<int>(32);
  multiply_bytes<<<1, 32>>>(8, fixed ? 12 : 11, 12, out);
  return read(out + 19) == 24;
}

}  // namespace matrices

#else

namespace matrices {

#if __AMDGCN_WAVEFRONT_SIZE == 64
using Sixteen = float __attribute__((ext_vector_type(16)));

// Row 27 is in the last of the sixteen sums of each lane below 32.
__global__ void multiply_rows(const float* in, int rows, int trips, float* out) {
  __shared__ float tile[32];
  if (threadIdx.x < rows) tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  Sixteen sums = {};
  const float a = tile[threadIdx.x % 32];  // at: long_sums
  for (int i = 0; i < trips; ++i) sums = __builtin_amdgcn_mfma_f32_32x32x2f32(a, 1, sums, 0, 0, 0);
  if (threadIdx.x < 32) out[threadIdx.x] = sums[15];  // at: long_sums
}

PROGRAM(long_sums, "uninitialized-read", "") {
  float* out = allocate<float>(32);
  multiply_rows<<<1, 64>>>(counting<float>(32), fixed ? 28 : 27, 3, out);
  return read(out + 31) == 27 * 6;
}

using Sums = float __attribute__((ext_vector_type(4)));

__global__ void multiply_in_branch(unsigned lanes, float* out) {
  if (threadIdx.x >= lanes) return;
  const Sums d = __builtin_amdgcn_mfma_f32_16x16x4f32(1, 2, Sums{}, 0, 0, 0);  // at: inactive_lanes
  out[threadIdx.x] = d[0];                                                     // at: inactive_lanes
}

PROGRAM(inactive_lanes, "uninitialized-read", "") {
  float* out = allocate<float>(64);
  multiply_in_branch<<<1, 64>>>(fixed ? 64 : 48, out);
  return read(out) == 8;
}
#endif

using Words = int __attribute__((ext_vector_type(4)));
__device__ Words buffer_load(Words, int, int, int) __asm("llvm.amdgcn.raw.buffer.load.v4i32");
__device__ int buffer_add(int, Words, int, int, int) __asm("llvm.amdgcn.raw.buffer.atomic.add.i32");

constexpr int kRawBuffer = 0x31020000;

// Copies through two descriptors: one in four words, as libraries make it, and one of clang's.
__global__ void copy_in_range(int* in, int readable, int* out, int* spare, int writable) {
  const auto address = reinterpret_cast<uint64_t>(in);
  const Words from{static_cast<int>(address), static_cast<int>(address >> 32), 4 * readable,
                   kRawBuffer};
  const int offset = threadIdx.x * 16;
  const Words words = buffer_load(from, offset, 0, 0);  // at: buffer_load_range
  const auto to = spare != nullptr
                      ? __builtin_amdgcn_make_buffer_rsrc(spare, 0, 0, kRawBuffer)
                      : __builtin_amdgcn_make_buffer_rsrc(out, 0, 4 * writable, kRawBuffer);
  __builtin_amdgcn_raw_buffer_store_b128(words, to, offset, 8, 0);  // at: buffer_store_range
  __syncthreads();
  buffer_add(100, from, threadIdx.x % 2 == 0 ? 4 : 0x80000000, 0, 0);
}

// The store's scalar offset moves it by two elements, which count against its range.
inline bool range_is_kept(int readable, int writable) {
  int* in = counting<int>(6);
  int* out = allocate<int>(11);
  copy_in_range<<<1, 8>>>(in, readable, out, nullptr, writable);
  return read(out + 7) == 5 && read(out + 8) == 0 && read(out + 10) == 0 && read(in + 1) == 401;
}

PROGRAM(buffer_load_range, "device-buffer-overflow", "") {
  return range_is_kept(fixed ? 6 : 7, 11);
}
PROGRAM(buffer_store_range, "device-buffer-overflow", "") {
  return range_is_kept(6, fixed ? 11 : 12);
}

}  // namespace matrices

#endif
