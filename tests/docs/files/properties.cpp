// For the pages that run a property and do not show it.
#include <warpfuzz/warpfuzz.hpp>

#include "softmax.hpp"

WARPFUZZ_PROPERTY(softmax_is_finite, c) {
  const int rows = c.draw("rows", warpfuzz::extent(1, 1 << 20));
  const int width = c.draw("width", warpfuzz::extent(1, 1 << 16));
  auto in = c.input<float>("in", size_t(rows) * width, warpfuzz::reals(-50.F, 50.F));
  auto out = c.output<float>("out", size_t(rows) * width);
  softmax(in.data(), out.data(), rows, width);
  WARPFUZZ_CHECK(warpfuzz::all_finite(out));
}
