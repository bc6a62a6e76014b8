// An ordinary program, for the manual's commands to build.
#include <hip/hip_runtime.h>

__global__ void saxpy(float a, const float* x, float* y) { y[threadIdx.x] += a * x[threadIdx.x]; }

int main() {
  constexpr int kCount = 64;
  float* data = nullptr;
  if (hipMallocManaged(&data, sizeof(float) * 2 * kCount) != hipSuccess) return 2;
  saxpy<<<1, kCount>>>(2, data, data + kCount);
  return hipFree(data) == hipSuccess ? 0 : 2;
}
