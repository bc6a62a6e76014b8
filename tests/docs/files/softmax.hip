// A softmax with one thread for each row.
#include <hip/hip_runtime.h>

#include "softmax.hpp"

__global__ void softmax_kernel(const float* in, float* out, int width) {
  const size_t start = size_t{blockIdx.x} * width;
  float largest = in[start], sum = 0;
  for (int i = 0; i < width; ++i) largest = fmaxf(largest, in[start + i]);
  for (int i = 0; i < width; ++i) sum += expf(in[start + i] - largest);
  for (int i = 0; i < width; ++i) out[start + i] = expf(in[start + i] - largest) / sum;
}

void softmax(const float* in, float* out, int rows, int width) {
  softmax_kernel<<<rows, 1>>>(in, out, width);
}
