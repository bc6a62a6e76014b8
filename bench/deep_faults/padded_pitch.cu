// A vector path checks the width and not the pitch, so a padded row is read misaligned.
#include <warpfuzz/warpfuzz.hpp>
namespace wf = warpfuzz;

__global__ void last_row(const float* row, float* out, bool in_vectors) {
  const float4 head = in_vectors ? *reinterpret_cast<const float4*>(row) : float4{*row, 0, 0, 0};
  *out = head.x + head.y + head.z + head.w;
}

WARPFUZZ_PROPERTY(padded_pitch, c) {
  const int rows = c.draw("rows", wf::extent(1, 512));
  const int width = c.draw("width", wf::extent(1, 2048));
  const wf::Layout layout = c.draw("layout", wf::layouts({rows, width}, wf::LayoutKinds::kNested));
  auto in = wf::input_tensor<float>(c, "in", layout, wf::reals(-1.F, 1.F));
  auto out = c.output<float>("out", 1);
  const bool in_vectors = layout.strides[1] == 1 && layout.offset % 4 == 0 && width % 20 == 0 &&
                          width > 300 && rows > 9;
  last_row<<<1, 1>>>(in.data() + (rows - 1) * layout.strides[0], out.data(), in_vectors);
}
