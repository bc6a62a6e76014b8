// A library without properties, for `warpfuzz init`. A comment "fault:" names a line that a test
// expects in a report.
#include <hip/hip_runtime.h>

#include <string>

namespace library {

enum class Order { kUp, kDown };

struct Shape {
  int rows;
  int columns;
  int stride;
};

__global__ void gather_kernel(const float* table, const int* keys, float* out, int width) {
  for (int i = threadIdx.x; i < width; i += blockDim.x) {
    out[size_t{blockIdx.x} * width + i] = table[size_t(keys[blockIdx.x]) * width + i];
  }
}

hipError_t gather(const float* table, int entries, const int* keys, int count, int width,
                  float* out, hipStream_t stream) {
  if (entries < 1) return hipErrorInvalidValue;
  gather_kernel<<<count, 64, 0, stream>>>(table, keys, out, width);
  return hipGetLastError();
}

template <class T>
__global__ void flip_kernel(T* matrix, Shape shape, Order order) {
  __shared__ T row[1024];
  T* const own = matrix + size_t{blockIdx.x} * shape.stride;
  for (int i = threadIdx.x; i < shape.columns; i += blockDim.x) row[i] = own[i];  // fault: flip
  __syncthreads();
  for (int i = threadIdx.x; i < shape.columns; i += blockDim.x) {
    own[i] = row[order == Order::kUp ? i : shape.columns - 1 - i];
  }
}

template <class T>
void flip(T* matrix, Shape shape, Order order) {
  flip_kernel<<<shape.rows, 64>>>(matrix, shape, order);
}

void fill_named(const std::string& name, float* out) {
  gather_kernel<<<1, 1>>>(out, nullptr, out, static_cast<int>(name.size()));
}

}  // namespace library

__global__ void add_pairs(const float* pairs, float* sums, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) sums[i] += pairs[2 * i] + pairs[2 * i + 1];
}

__global__ void sum_tiles_kernel(const uint8_t* codes, const float* table, float* sums, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(&sums[blockIdx.x], table[codes[i]]);
}

// The caller chooses the launch.
void sum_tiles(int g, int b, const uint8_t* codes, const float* table, float* sums, int count) {
  sum_tiles_kernel<<<g, b>>>(codes, table, sums, count);
}

__global__ void clear_kernel(float* out) {
  out[(size_t{blockIdx.x} * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] = 0;
}

// No one value suits all three sizes.
bool clear_heads(float* out, int rows, int heads, int head_size) {
  if ((head_size != 128 && head_size != 256) || heads > 16) return false;
  clear_kernel<<<rows, dim3(head_size / 4, heads)>>>(out);
  return true;
}

int absent_helper();
void needs_helper(float* out, int rows) { clear_kernel<<<rows, absent_helper()>>>(out); }

void add_on_host(const float* pairs, float* sums) { *sums += pairs[0] + pairs[1]; }
