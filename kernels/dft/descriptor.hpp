// Describes a batched, strided discrete Fourier transform, and says which ones the library takes.
// Nothing here needs a GPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/status.hpp"
#include "common/strides.hpp"

namespace kernels::dft {

inline constexpr size_t kMaxRank = 3;

// The type of the data in the forward domain. A real transform keeps n / 2 + 1 complex values of
// its last axis in the backward domain.
enum class Signal { kComplex, kReal };
enum class Placement { kOutOfPlace, kInPlace };
enum class Direction { kForward, kBackward };

// What the two layouts of a descriptor describe.
enum class Convention {
  // The forward and the backward domain. Either may be written, so one verdict serves both
  // directions.
  kForwardBackward,
  // The input and the output, whatever the direction. Each direction gets its own verdict.
  kInputOutput,
};

// In elements of the data's own type: floats or pairs of them. Strides may be negative as long as
// the offset keeps every element inside the buffer.
struct Layout {
  int64_t offset = 0;
  std::vector<int64_t> strides;
  int64_t distance = 0;  // From one transform of the batch to the next.
};

struct Descriptor {
  Signal signal = Signal::kComplex;
  Placement placement = Placement::kOutOfPlace;
  std::vector<int64_t> lengths;
  int64_t batch = 1;
  Convention convention = Convention::kForwardBackward;
  Layout first;   // The forward domain, or the input.
  Layout second;  // The backward domain, or the output.
};

// The data that a transform reads or writes: the batch, then kMaxRank axes, the unused ones first.
struct Side {
  std::array<Axis, kMaxRank + 1> axes;
  int64_t offset = 0;
  bool real = false;
};

// A descriptor that was accepted for one direction.
struct Plan {
  Direction direction = Direction::kForward;
  Placement placement = Placement::kOutOfPlace;
  std::array<int64_t, kMaxRank + 1> lengths{};  // In the order of a side's axes.
  int64_t elements = 0;                         // The product of the lengths.
  Side input;
  Side output;
  size_t workspace_bytes = 0;
};

// Accepts a descriptor if every layout that may be written is nested: sorted by the size of their
// strides, the batch among them, each axis steps over the whole of the one before. A layout that
// is only read may overlap itself. A rank above kMaxRank is kUnimplemented.
Status make_plan(const Descriptor& descriptor, Direction direction, Plan* plan);

}  // namespace kernels::dft
