// A library with a branch on each side, and a kernel, that its property cannot reach.
#include <hip/hip_runtime.h>

#include <warpfuzz/warpfuzz.hpp>

namespace wf = warpfuzz;

__global__ void clear_wide(int* out) { out[blockIdx.x] = 0; }

__host__ __device__ void put_negated(int* out, int value) {
  const int negated = -value;
  out[0] = negated;
  out[1] = value;
}

template <int kValue>
__global__ void fill(int* out, int count) {
  if (count > 5000) {
    out[0] = 0;  // unreached: device
  } else if (count == 7) {
    put_negated(out, kValue);
  } else {
    out[0] = kValue;
  }
}

WARPFUZZ_PROPERTY(fills, c) {
  const int count = c.draw("count", wf::integers(1, 10));
  auto out = c.scratch<int>("out", 2);
  if (count < 1000) {
    fill<1><<<1, 1>>>(out.data(), count);
  } else {
    clear_wide<<<1, 1>>>(out.data());  // unreached: first
    fill<2><<<1, 1>>>(out.data(), count);
  }  // unreached: last
}

WARPFUZZ_PROPERTY(fails, c) { WARPFUZZ_CHECK(c.draw("count", wf::integers(1, 1000)) < 900); }
