// Four common kinds of kernel. twins.cpp has two of them in OpenCL.
#pragma once

#include "timing.hpp"

namespace compare {

__global__ void scale_and_add(const float* in, float* out, int count) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < count) out[i] = 2 * in[i] + 1;
}

__global__ void sum_by_tree(const float* in, float* out, int count) {
  __shared__ float cell[kThreads];
  const int t = threadIdx.x, i = blockIdx.x * kThreads + t;
  cell[t] = i < count ? in[i] : 0;
  __syncthreads();
  for (int step = kThreads / 2; step > 0; step /= 2) {
    if (t < step) cell[t] += cell[t + step];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = cell[0];
}

__device__ inline float warp_sum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(~0U, value, step);
  return value;
}

__global__ void sum_by_shuffles(const float* in, float* out, int count) {
  __shared__ float of_warp[kThreads / 32];
  const int t = threadIdx.x, i = blockIdx.x * kThreads + t;
  float sum = warp_sum(i < count ? in[i] : 0);
  if (t % 32 == 0) of_warp[t / 32] = sum;
  __syncthreads();
  if (t >= 32) return;
  sum = warp_sum(t < kThreads / 32 ? of_warp[t] : 0);
  if (t == 0) out[blockIdx.x] = sum;
}

__global__ void multiply_by_tiles(const float* left, const float* right, float* out, int width) {
  __shared__ float a[kTile][kTile], b[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;
  float sum = 0;
  for (int first = 0; first < width; first += kTile) {
    a[y][x] = left[row * width + first + x];
    b[y][x] = right[(first + y) * width + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  out[row * width + column] = sum;
}

}  // namespace compare
