// The library's kernel and its host entry point.
#include "scale.h"

#include "gpu.hpp"

static __global__ void scale_kernel(int* values) {
  values[threadIdx.x] = step(values[threadIdx.x]) + offset;
}

int scale(int* values, int count, int overrun) {
  const size_t bytes = count * sizeof(int);
  int* on_device = nullptr;
  if (GPU(Malloc)(&on_device, bytes) != GPU(Success)) return 1;
  (void)GPU(Memcpy)(on_device, values, bytes, GPU(MemcpyHostToDevice));
  scale_kernel<<<1, count + overrun>>>(on_device);
  (void)GPU(Memcpy)(values, on_device, bytes, GPU(MemcpyDeviceToHost));
  return GPU(Free)(on_device) == GPU(Success) ? 0 : 1;
}
