// One block for each row, which adds its threads' partial sums as a tree in shared memory.
#include <hip/hip_runtime.h>

#include "row_sums.hpp"

namespace {

constexpr int kThreads = 64;

__global__ void sum_row(const int* matrix, int* sums, int width) {
  __shared__ int partial[kThreads];
  const int thread = threadIdx.x;
  const int* row = matrix + static_cast<size_t>(blockIdx.x) * width;

  int sum = 0;
  for (int i = thread; i < width; i += kThreads) sum += row[i];
  partial[thread] = sum;
  for (int step = kThreads / 2; step > 0; step /= 2) {
    __syncthreads();
    if (thread < step) partial[thread] += partial[thread + step];
  }
  if (thread == 0) sums[blockIdx.x] = partial[0];
}

}  // namespace

void row_sums(const int* matrix, int* sums, int rows, int width) {
  if (rows > 0) sum_row<<<rows, kThreads>>>(matrix, sums, width);
}
