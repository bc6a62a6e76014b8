// The benchmark's own kernels.
#include "round_trip.hpp"
#include "workloads.hpp"

namespace {

__global__ void softmax(const float* in, float* out, int width) {
  __shared__ float cell[kThreads];
  const int t = threadIdx.x;
  const float* row = in + blockIdx.x * width;

  float largest = -1e30f;
  for (int i = t; i < width; i += kThreads) largest = fmaxf(largest, row[i]);
  cell[t] = largest;
  __syncthreads();
  for (int step = kThreads / 2; step > 0; step /= 2) {
    if (t < step) cell[t] = fmaxf(cell[t], cell[t + step]);
    __syncthreads();
  }
  largest = cell[0];
  __syncthreads();

  float sum = 0;
  for (int i = t; i < width; i += kThreads) sum += expf(row[i] - largest);
  cell[t] = sum;
  __syncthreads();
  for (int step = kThreads / 2; step > 0; step /= 2) {
    if (t < step) cell[t] += cell[t + step];
    __syncthreads();
  }
  for (int i = t; i < width; i += kThreads) {
    out[blockIdx.x * width + i] = expf(row[i] - largest) / cell[0];
  }
}

__global__ void sort_lanes(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = threadIdx.x % 32;
  float value = in[i];
  for (int size = 2; size <= 32; size *= 2) {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      const float other = __shfl_xor(value, distance);
      const bool keeps_less = ((lane & distance) == 0) == ((lane & size) == 0);
      value = keeps_less ? fminf(value, other) : fmaxf(value, other);
    }
  }
  out[i] = value;
}

}  // namespace

std::vector<float> softmax_on_gpu(const std::vector<float>& input) {
  return round_trip(input,
                    [](float* in, float* out) { softmax<<<kRows, kThreads>>>(in, out, kWidth); });
}

std::vector<float> sort_lanes_on_gpu(const std::vector<float>& input) {
  return round_trip(input, [&](float* in, float* out) {
    sort_lanes<<<input.size() / kThreads, kThreads>>>(in, out);
  });
}
