// The transform: gather into a packed array, a Stockham pass for each prime factor of each length,
// and scatter. All input is read before any output is written, so any two layouts can share a
// buffer.
#include <hip/hip_runtime.h>

#include <utility>

#include "common/launch.hpp"
#include "dft/dft.hpp"

namespace kernels::dft {
namespace {

constexpr int kAxes = kMaxRank + 1;
constexpr int kBlockThreads = 64;

// A side of a plan in the form that kernels take.
struct View {
  int64_t lengths[kAxes];  // Of the whole transform.
  int64_t strides[kAxes];
  int64_t stored;  // How much of the last axis this side holds.
  int64_t offset;
  bool real;
};

View view_of(const Plan& plan, const Side& side) {
  View view{{}, {}, side.axes.back().length, side.offset, side.real};
  for (int axis = 0; axis < kAxes; ++axis) {
    view.lengths[axis] = plan.lengths[axis];
    view.strides[axis] = side.axes[axis].stride;
  }
  return view;
}

__device__ int64_t first_element() {
  return static_cast<int64_t>(blockIdx.x) * kBlockThreads + threadIdx.x;
}

__device__ int64_t element_step() { return static_cast<int64_t>(gridDim.x) * kBlockThreads; }

__device__ bool is_stored(const View& view, int64_t element) {
  return element % view.lengths[kAxes - 1] < view.stored;
}

// Where a packed element lies in a side, or if `mirrored`, the element of the opposite frequency.
__device__ int64_t locate(const View& view, int64_t element, bool mirrored) {
  int64_t position = view.offset;
  for (int axis = kAxes - 1; axis > 0; --axis) {
    const int64_t length = view.lengths[axis];
    const int64_t index = element % length;
    position += (mirrored && index > 0 ? length - index : index) * view.strides[axis];
    element /= length;
  }
  return position + element * view.strides[0];
}

// The half of a real signal's spectrum that is not stored is the conjugate of the other.
__global__ void gather(View view, const float* input, float2* packed, int64_t elements) {
  for (int64_t i = first_element(); i < elements; i += element_step()) {
    const bool mirrored = !is_stored(view, i);
    const int64_t position = locate(view, i, mirrored);
    if (view.real) {
      packed[i] = make_float2(input[position], 0);
    } else {
      const float imaginary = input[2 * position + 1];
      packed[i] = make_float2(input[2 * position], mirrored ? -imaginary : imaginary);
    }
  }
}

__global__ void scatter(View view, const float2* packed, float* output, int64_t elements) {
  for (int64_t i = first_element(); i < elements; i += element_step()) {
    if (!is_stored(view, i)) continue;
    const int64_t position = locate(view, i, false);
    const float2 value = packed[i];
    if (view.real) {
      output[position] = value.x;
    } else {
      output[2 * position] = value.x;
      output[2 * position + 1] = value.y;
    }
  }
}

// Joins `radix` transforms of `done` points each, along one axis of the packed array.
struct Pass {
  int64_t length;
  int64_t stride;
  int64_t done;
  int64_t radix;
  float sign;
};

__global__ void run_pass(Pass pass, const float2* from, float2* to, int64_t elements) {
  const int64_t span = pass.done * pass.radix;
  for (int64_t i = first_element(); i < elements; i += element_step()) {
    const int64_t index = i / pass.stride % pass.length;
    const int64_t source = index / span * pass.done + index % pass.done;
    const float2* terms = from + (i + (source - index) * pass.stride);
    const int64_t term_stride = pass.length / pass.radix * pass.stride;
    float2 sum = make_float2(0, 0);
    // The phase is reduced as an integer, so that long transforms keep their accuracy.
    int64_t phase = 0;
    for (int64_t q = 0; q < pass.radix; ++q, phase = (phase + index) % span) {
      float sine = 0;
      float cosine = 0;
      sincospif(pass.sign * 2 * static_cast<float>(phase) / static_cast<float>(span), &sine,
                &cosine);
      const float2 term = terms[q * term_stride];
      sum.x += term.x * cosine - term.y * sine;
      sum.y += term.x * sine + term.y * cosine;
    }
    to[i] = sum;
  }
}

int64_t smallest_factor(int64_t n) {
  for (int64_t factor = 2; factor <= n / factor; ++factor) {
    if (n % factor == 0) return factor;
  }
  return n;
}

}  // namespace

Status execute(const Plan& plan, const float* input, float* output, void* workspace,
               size_t workspace_bytes, hipStream_t stream) {
  if (!input || !output || !workspace || workspace_bytes < plan.workspace_bytes ||
      (input == output) != (plan.placement == Placement::kInPlace)) {
    return Status::kInvalidArgument;
  }
  const int64_t elements = plan.elements;
  const unsigned grid = grid_for(elements, kBlockThreads);
  float2* current = static_cast<float2*>(workspace);
  float2* spare = current + elements;

  gather<<<grid, kBlockThreads, 0, stream>>>(view_of(plan, plan.input), input, current, elements);
  Pass pass{1, 1, 1, 1, plan.direction == Direction::kForward ? -1.F : 1.F};
  for (int axis = kAxes - 1; axis > 0; --axis, pass.stride *= pass.length) {
    pass.length = plan.lengths[axis];
    for (pass.done = 1; pass.done < pass.length; pass.done *= pass.radix) {
      pass.radix = smallest_factor(pass.length / pass.done);
      run_pass<<<grid, kBlockThreads, 0, stream>>>(pass, current, spare, elements);
      std::swap(current, spare);
    }
  }
  scatter<<<grid, kBlockThreads, 0, stream>>>(view_of(plan, plan.output), current, output,
                                              elements);
  return status_of(hipGetLastError());
}

}  // namespace kernels::dft
