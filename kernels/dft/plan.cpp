// Validates a descriptor and turns it into a plan.
#include <algorithm>

#include "dft/descriptor.hpp"

namespace kernels::dft {
namespace {

constexpr int64_t kRealBytes = sizeof(float);
constexpr int64_t kComplexBytes = 2 * sizeof(float);

Status check_shape(const Descriptor& descriptor) {
  const std::vector<int64_t>& lengths = descriptor.lengths;
  const size_t rank = lengths.size();
  if (rank > kMaxRank) return Status::kUnimplemented;
  const bool legal = rank >= 1 && descriptor.batch >= 1 &&
                     *std::min_element(lengths.begin(), lengths.end()) >= 1 &&
                     descriptor.first.strides.size() == rank &&
                     descriptor.second.strides.size() == rank;
  return legal ? Status::kSuccess : Status::kInvalidArgument;
}

// Reads a layout as the data of one domain.
Side side_of(const Descriptor& descriptor, const Layout& layout, Direction domain) {
  Side side;
  side.offset = layout.offset;
  side.axes[0] = {descriptor.batch, layout.distance};
  const size_t rank = descriptor.lengths.size();
  for (size_t i = 0; i < rank; ++i) {
    side.axes[kMaxRank - i] = {descriptor.lengths[rank - 1 - i], layout.strides[rank - 1 - i]};
  }
  if (descriptor.signal == Signal::kReal) {
    side.real = domain == Direction::kForward;
    if (!side.real) side.axes.back().length = side.axes.back().length / 2 + 1;
  }
  return side;
}

Status check_bounds(const Side& side) {
  return check_bounds(side.axes, side.offset, side.real ? kRealBytes : kComplexBytes);
}

// Whether the two domains have the same axes, so that what holds of one holds of the other.
bool is_symmetric(const Descriptor& descriptor) {
  const Layout& forward = descriptor.first;
  const Layout& backward = descriptor.second;
  return descriptor.signal == Signal::kComplex && forward.distance == backward.distance &&
         forward.strides == backward.strides;
}

bool is_writable(const Descriptor& descriptor, const Side& forward, const Side& backward,
                 Direction direction) {
  if (descriptor.convention == Convention::kInputOutput) {
    return is_nested((direction == Direction::kForward ? backward : forward).axes);
  }
  return is_nested(forward.axes) && (is_symmetric(descriptor) || is_nested(backward.axes));
}

}  // namespace

Status make_plan(const Descriptor& descriptor, Direction direction, Plan* plan) {
  if (const Status status = check_shape(descriptor); status != Status::kSuccess) return status;

  const bool is_forward = direction == Direction::kForward;
  const bool swapped = descriptor.convention == Convention::kInputOutput && !is_forward;
  const Side forward =
      side_of(descriptor, swapped ? descriptor.second : descriptor.first, Direction::kForward);
  const Side backward =
      side_of(descriptor, swapped ? descriptor.first : descriptor.second, Direction::kBackward);
  for (const Side* side : {&forward, &backward}) {
    if (const Status status = check_bounds(*side); status != Status::kSuccess) return status;
  }
  if (!is_writable(descriptor, forward, backward, direction)) return Status::kInvalidArgument;

  Plan made;
  CheckedSize elements = 1;
  for (size_t i = 0; i < made.lengths.size(); ++i) {
    made.lengths[i] = forward.axes[i].length;
    elements = elements * made.lengths[i];
  }
  // The passes of the transform go back and forth between two packed complex arrays.
  const CheckedSize workspace_bytes = elements * kComplexBytes * 2;
  if (!workspace_bytes.fits()) return Status::kTooLarge;

  made.direction = direction;
  made.placement = descriptor.placement;
  made.elements = elements.value();
  made.input = is_forward ? forward : backward;
  made.output = is_forward ? backward : forward;
  made.workspace_bytes = static_cast<size_t>(workspace_bytes.value());
  *plan = made;
  return Status::kSuccess;
}

}  // namespace kernels::dft
