// Strided tensors under a kernel that copies rows, rightly and in two wrong ways.
#include <hip/hip_runtime.h>

#include <warpfuzz/warpfuzz.hpp>

namespace wf = warpfuzz;

namespace {

struct Strides {
  int64_t row;
  int64_t column;
};

__global__ void copy_rows(const int* in, Strides from, int* out, Strides to) {
  const int64_t row = blockIdx.x;
  const int64_t column = threadIdx.x;
  out[row * to.row + column * to.column] = in[row * from.row + column * from.column];
}

// The kernel is launched with `extra` columns more than the tensors have.
void check_copy(wf::Case& c, const wf::Layout& from, const wf::Layout& to, int extra) {
  const auto in = wf::input_tensor<int>(c, "in", from, wf::integers<int>());
  const auto out = wf::output_tensor<int>(c, "out", to);
  copy_rows<<<to.lengths[0], to.lengths[1] + extra>>>(in.data(), {from.strides[0], from.strides[1]},
                                                      out.data(), {to.strides[0], to.strides[1]});
  WARPFUZZ_CHECK(wf::equal(out.read(), in.read()));
  WARPFUZZ_CHECK(wf::equal(out.at({0, 0}), in.at({0, 0})));
}

}  // namespace

WARPFUZZ_PROPERTY(tensor_copies_between_layouts, c) {
  using Kinds = wf::LayoutKinds;
  const std::vector<int64_t> lengths = c.draw("lengths", wf::shapes(2, 2, 1, 9));
  const wf::Layout from = c.draw("from", wf::layouts(lengths));
  check_copy(c, from, c.draw("to", wf::layouts(lengths, Kinds::kNested | Kinds::kLarge)), 0);
}

// Only the first row runs, so the stray write is inside the buffer, in the gap before the second.
WARPFUZZ_PROPERTY(tensor_gap_is_guarded, c) {
  const auto in = c.input<int>("in", 4, wf::integers<int>());
  const auto out = wf::output_tensor<int>(c, "out", {{2, 3}, {5, 1}});
  copy_rows<<<1, 4>>>(in.data(), {4, 1}, out.data(), {5, 1});
}

WARPFUZZ_PROPERTY(tensor_must_be_written, c) {
  check_copy(c, {{2, 3}, {3, 1}}, {{2, 3}, {5, 1}}, -1);
}
