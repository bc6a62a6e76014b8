// Which descriptors the Fourier transform must accept and refuse. This needs no GPU header.
#include <cstdint>
#include <limits>
#include <warpfuzz/warpfuzz.hpp>

#include "problems/dft.hpp"

namespace wf = warpfuzz;
namespace dft = kernels::dft;

namespace {

constexpr int64_t kMaxLength = int64_t{1} << 32;

problems::Dft draw_any(wf::Case& c) {
  return problems::draw_dft(c, c.draw("batch_and_lengths", wf::shapes(2, 4, 1, kMaxLength)),
                            wf::LayoutKinds::kAll);
}

// The library refuses by status alone, so it is called outside the attempt: an abort is a finding.
wf::Outcome make_plan(wf::Case& c, const problems::Dft& problem) {
  dft::Plan plan;
  const kernels::Status status = dft::make_plan(problem.descriptor, problem.direction, &plan);
  return c.attempt([&] { return status; });
}

wf::Verdict has_no_overlap(const wf::Layout& layout) {
  const auto overlap = wf::find_overlap(layout);
  if (!overlap) return wf::Verdict::pass();
  return wf::Verdict::fail(overlap->first, " and ", overlap->second, " collide with lengths ",
                           layout.lengths, " and strides ", layout.strides, ", batch first");
}

bool is_addressable(const problems::DftSide& side) {
  return wf::is_addressable(side.layout, side.element_bytes());
}

// The workspace takes 16 bytes for each element.
bool has_room_to_work(const dft::Descriptor& descriptor) {
  int64_t room = std::numeric_limits<int64_t>::max() / 16 / descriptor.batch;
  for (const int64_t length : descriptor.lengths) room /= length;
  return room >= 1;
}

}  // namespace

WARPFUZZ_PROPERTY(dft_refuses_overlap, c) {
  const problems::Dft problem = draw_any(c);
  if (!make_plan(c, problem)) return;
  WARPFUZZ_CHECK(is_addressable(problem.input) && is_addressable(problem.output));
  for (const problems::DftSide* side : {&problem.output, &problem.input}) {
    if (side == &problem.input && !problem.input_may_be_written()) break;
    WARPFUZZ_CHECK(has_no_overlap(side->layout));
  }
}

WARPFUZZ_PROPERTY(dft_accepts_nested_layouts, c) {
  const problems::Dft problem = draw_any(c);
  const wf::Outcome outcome = make_plan(c, problem);
  const bool nested = wf::is_nested(problem.output.layout) &&
                      (!problem.input_may_be_written() || wf::is_nested(problem.input.layout));
  if (nested && is_addressable(problem.input) && is_addressable(problem.output) &&
      has_room_to_work(problem.descriptor)) {
    WARPFUZZ_CHECK(outcome.accepted());
  }
}

WARPFUZZ_PROPERTY(dft_high_rank_is_unimplemented, c) {
  const problems::Dft problem = problems::draw_dft(
      c, c.draw("batch_and_lengths", wf::shapes(1, 9, 1, 16)), wf::LayoutKinds::kNested);
  const size_t rank = problem.descriptor.lengths.size();
  const wf::Outcome outcome = make_plan(c, problem);
  const auto status = static_cast<kernels::Status>(outcome.status());
  WARPFUZZ_CHECK(wf::equal(status == kernels::Status::kUnimplemented, rank > 3));
  WARPFUZZ_CHECK(outcome.accepted_iff(rank >= 1 && rank <= 3));
}

// One field of a sound descriptor becomes any 64-bit value, or a list loses its last entry.
// UndefinedBehaviorSanitizer judges the arithmetic.
WARPFUZZ_PROPERTY(dft_never_overflows, c) {
  problems::Dft problem = draw_any(c);
  dft::Descriptor& descriptor = problem.descriptor;
  dft::Layout& layout = c.draw("in_second", wf::booleans()) ? descriptor.second : descriptor.first;
  const size_t axis = c.draw("axis", wf::integers<size_t>(0, descriptor.lengths.size() - 1));
  int64_t* const field = c.draw("field", wf::named<int64_t*>({{"offset", &layout.offset},
                                                              {"stride", &layout.strides[axis]},
                                                              {"distance", &layout.distance},
                                                              {"length", &descriptor.lengths[axis]},
                                                              {"batch", &descriptor.batch},
                                                              {"rank_of_strides", nullptr}}));
  if (field != nullptr) *field = c.draw("value", wf::integers<int64_t>());
  if (field == nullptr) layout.strides.pop_back();

  if (make_plan(c, problem)) WARPFUZZ_CHECK(field != nullptr && has_room_to_work(descriptor));
}
