// The allocations and copies around each launch of the benchmark.
#pragma once

#include <hip/hip_runtime.h>

#include <vector>

template <class Launch>
std::vector<float> round_trip(const std::vector<float>& input, Launch launch) {
  const size_t bytes = input.size() * sizeof(float);
  std::vector<float> result(input.size());
  float* in = nullptr;
  float* out = nullptr;
  (void)hipMalloc(&in, bytes);
  (void)hipMalloc(&out, bytes);
  (void)hipMemcpy(in, input.data(), bytes, hipMemcpyHostToDevice);
  launch(in, out);
  (void)hipMemcpy(result.data(), out, bytes, hipMemcpyDeviceToHost);
  (void)hipFree(in);
  (void)hipFree(out);
  return result;
}
