// Draws a Fourier transform's descriptor, with its two layouts in the form that the oracles take.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>
#include <warpfuzz/warpfuzz.hpp>

#include "dft/descriptor.hpp"

namespace problems {

namespace wf = warpfuzz;
namespace dft = kernels::dft;

struct DftSide {
  wf::Layout layout;  // The batch is its first axis.
  bool real = false;

  size_t element_bytes() const { return real ? sizeof(float) : 2 * sizeof(float); }
};

struct Dft {
  dft::Descriptor descriptor;
  dft::Direction direction = dft::Direction::kForward;
  DftSide input;
  DftSide output;

  // Whether the verdict also covers the opposite direction, which writes the input's layout.
  bool input_may_be_written() const {
    return descriptor.convention == dft::Convention::kForwardBackward;
  }
};

inline dft::Layout library_layout(const wf::Layout& layout) {
  return {layout.offset, {layout.strides.begin() + 1, layout.strides.end()}, layout.strides[0]};
}

// `axes` holds the batch, then the lengths.
inline Dft draw_dft(wf::Case& c, std::vector<int64_t> axes, wf::LayoutKinds kinds) {
  const bool real = c.draw("real", wf::booleans());
  const bool backward = c.draw("backward", wf::booleans());
  const bool in_place = c.draw("in_place", wf::booleans());
  const bool by_input_and_output = c.draw("input_output_convention", wf::booleans());

  const int64_t batch = axes.front();
  std::vector<int64_t> lengths(axes.begin() + 1, axes.end());
  DftSide signal{c.draw("signal", wf::layouts(axes, kinds)), real};
  if (real && !lengths.empty()) axes.back() = axes.back() / 2 + 1;
  DftSide spectrum{c.draw("spectrum", wf::layouts(std::move(axes), kinds)), false};

  const bool swapped = backward && by_input_and_output;
  dft::Descriptor descriptor{
      real ? dft::Signal::kReal : dft::Signal::kComplex,
      in_place ? dft::Placement::kInPlace : dft::Placement::kOutOfPlace,
      std::move(lengths),
      batch,
      by_input_and_output ? dft::Convention::kInputOutput : dft::Convention::kForwardBackward,
      library_layout((swapped ? spectrum : signal).layout),
      library_layout((swapped ? signal : spectrum).layout)};
  return {std::move(descriptor), backward ? dft::Direction::kBackward : dft::Direction::kForward,
          std::move(backward ? spectrum : signal), std::move(backward ? signal : spectrum)};
}

}  // namespace problems
