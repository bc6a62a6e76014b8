// The tree reduction and the matrix product of kernels.cuh in OpenCL, for Oclgrind.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>

#include "timing.hpp"

namespace compare {
namespace {

constexpr char kSource[] = R"(
kernel void sum_by_tree(global const float* in, global float* out, int count) {
  local float cell[256];
  const int t = get_local_id(0), i = get_group_id(0) * 256 + t;
  cell[t] = i < count ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 128; step > 0; step /= 2) {
    if (t < step) cell[t] += cell[t + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) out[get_group_id(0)] = cell[0];
}

kernel void multiply_by_tiles(global const float* left, global const float* right,
                              global float* out, int width) {
  local float a[16][16], b[16][16];
  const int x = get_local_id(0), y = get_local_id(1);
  const int row = get_group_id(1) * 16 + y, column = get_group_id(0) * 16 + x;
  float sum = 0;
  for (int first = 0; first < width; first += 16) {
    a[y][x] = left[row * width + first + x];
    b[y][x] = right[(first + y) * width + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += a[y][k] * b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * width + column] = sum;
})";

// The kernel takes the inputs, an output, and `number`. It is built once, outside the timing.
Case launching(const char* name, const std::vector<std::vector<float>>& inputs, int number,
               std::array<size_t, 2> threads, std::array<size_t, 2> block,
               const std::vector<float>& expected) {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source = kSource;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, name, nullptr);
  return [=] {
    std::vector<cl_mem> buffers;
    const auto add_buffer = [&](size_t count) {
      buffers.push_back(
          clCreateBuffer(context, CL_MEM_READ_WRITE, count * sizeof(float), nullptr, nullptr));
      clSetKernelArg(kernel, buffers.size() - 1, sizeof(cl_mem),
                     static_cast<void*>(&buffers.back()));
      return buffers.back();
    };
    for (const std::vector<float>& input : inputs) {
      clEnqueueWriteBuffer(queue, add_buffer(input.size()), CL_TRUE, 0,
                           input.size() * sizeof(float), input.data(), 0, nullptr, nullptr);
    }
    std::vector<float> result(expected.size());
    cl_mem out = add_buffer(result.size());
    clSetKernelArg(kernel, buffers.size(), sizeof number, &number);
    clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, threads.data(), block.data(), 0, nullptr,
                           nullptr);
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, result.size() * sizeof(float), result.data(), 0,
                        nullptr, nullptr);
    for (cl_mem buffer : buffers) clReleaseMemObject(buffer);
    return result == expected;
  };
}

Case tree_reduction(int scale) {
  const int count = kElements * scale;
  const std::vector<float> values = numbers(count), sums = block_sums(values);
  return launching("sum_by_tree", {values}, count, {sums.size() * kThreads, 1}, {kThreads, 1},
                   sums);
}

Case matrix_product(int scale) {
  const size_t rows = size_t{kMatrix} * scale;
  const std::vector<float> a = numbers(rows * kMatrix), b = numbers(size_t{kMatrix} * kMatrix);
  return launching("multiply_by_tiles", {a, b}, kMatrix, {kMatrix, rows}, {kTile, kTile},
                   product(a, b));
}

}  // namespace
}  // namespace compare

int main(int argc, char** argv) {
  using namespace compare;
  return time_case(argc, argv,
                   {{"tree_reduction", tree_reduction}, {"matrix_product", matrix_product}});
}
