#include <hip/hip_runtime.h>

#include <warpfuzz/layout.hpp>
#include <warpfuzz/overlap.hpp>

#include "library.hpp"

namespace {

constexpr unsigned kThreads = 64;

__global__ void copy_kernel(const float* in, long2 in_strides, float* out, long2 out_strides) {
  const int64_t row = blockIdx.x, column = threadIdx.x;
  out[row * out_strides.x + column * out_strides.y] =
      in[row * in_strides.x + column * in_strides.y];
}

__global__ void add_one_kernel(const uint32_t* in, uint32_t* out, uint32_t count) {
  const size_t step = size_t{gridDim.x} * kThreads;
  for (size_t i = blockIdx.x * kThreads + threadIdx.x; i < count; i += step) out[i] = in[i] + 1;
}

__global__ void number_kernel(int* tokens) { tokens[threadIdx.x] = threadIdx.x; }

}  // namespace

bool validate(const Numbers& lengths, const Numbers& strides, int64_t offset) {
  const warpfuzz::Layout layout{lengths, strides, offset};
  return warpfuzz::is_nested(layout) && warpfuzz::is_addressable(layout, 4);
}

void copy_matrix(const float* in, const Numbers& in_strides, float* out, const Numbers& out_strides,
                 int rows, int width) {
  copy_kernel<<<rows, width>>>(in, {in_strides[0], in_strides[1]}, out,
                               {out_strides[0], out_strides[1]});
}

void add_one(const uint32_t* in, uint32_t* out, uint32_t count) {
  add_one_kernel<<<1024, kThreads>>>(in, out, count);
}

bool first_tokens(int beam, int* tokens) {
  if (beam < 1 || beam > 128) return false;
  number_kernel<<<1, beam>>>(tokens);
  return true;
}
