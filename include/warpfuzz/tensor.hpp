// Strided arrays in device memory. The gaps between their elements are guarded: a kernel that
// touches one has left the buffer.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "warpfuzz/case.hpp"
#include "warpfuzz/layout.hpp"

namespace warpfuzz {
namespace detail {

// Gaps are listed one by one, and beyond this many the list would take longer than the case.
inline constexpr int64_t kMaxTensorRuns = int64_t{1} << 20;

// Appends the stretches of consecutive elements that a layout covers: in order, if it is nested.
inline void append_runs(const Layout& layout, std::vector<Bounds>& runs) {
  if (layout.empty()) return;
  Layout starts{{}, {}, bounds_of(layout).value().begin};
  int64_t run = 1;
  Wide count = 1;
  for (const size_t axis : stepping_axes(layout)) {
    const auto stride = static_cast<int64_t>(magnitude(layout.strides[axis]));
    if (starts.rank() == 0 && stride <= run) {
      run += (layout.lengths[axis] - 1) * stride;
      continue;
    }
    starts.lengths.insert(starts.lengths.begin(), layout.lengths[axis]);
    starts.strides.insert(starts.strides.begin(), stride);
    count *= layout.lengths[axis];
    if (count > kMaxTensorRuns) exceed_case_limits();
  }
  for_each_index(starts.lengths, [&](const Index& index) {
    const int64_t begin = starts.position(index);
    runs.push_back({begin, begin + run});
  });
}

// The same for all the layouts together, in order and merged.
inline std::vector<Bounds> runs_of(const std::vector<Layout>& layouts) {
  std::vector<Bounds> runs;
  for (const Layout& layout : layouts) append_runs(layout, runs);
  if (layouts.size() != 1 || !is_nested(layouts[0]))
    std::sort(runs.begin(), runs.end(), [](Bounds a, Bounds b) { return a.begin < b.begin; });
  size_t kept = 0;
  for (const Bounds run : runs) {
    if (kept > 0 && run.begin <= runs[kept - 1].end) {
      runs[kept - 1].end = std::max(runs[kept - 1].end, run.end);
    } else {
      runs[kept++] = run;
    }
  }
  runs.resize(kept);
  return runs;
}

}  // namespace detail

// The elements that a buffer of T needs to hold `layout`. Discards the case if none can.
template <class T>
size_t buffer_size_for(const Layout& layout) {
  if (!is_addressable(layout, sizeof(T))) detail::discard_case();
  return static_cast<size_t>(bounds_of(layout)->end);
}

// Guards every element of `buffer` that none of the layouts names. A case whose layouts have over
// a million gaps is discarded.
template <class T>
void guard_gaps(const Buffer<T>& buffer, const std::vector<Layout>& layouts) {
  size_t next = 0;
  for (const Bounds run : detail::runs_of(layouts)) {
    const auto begin = static_cast<size_t>(run.begin);
    if (begin > next) buffer.guard(next, begin - next);
    next = static_cast<size_t>(run.end);
  }
  if (buffer.size() > next) buffer.guard(next, buffer.size() - next);
}

// A view of a buffer through a layout. Several may share a buffer, as for a transform in place.
template <class T>
class Tensor {
 public:
  Tensor(Buffer<T> buffer, Layout layout) : buffer_(buffer), layout_(std::move(layout)) {}

  // The start of the buffer, for a library that takes the offset apart.
  T* base() const { return buffer_.data(); }
  // The element whose index is all zeros.
  T* data() const { return layout_.empty() ? base() : base() + layout_.offset; }
  const Buffer<T>& buffer() const { return buffer_; }
  const Layout& layout() const { return layout_; }

  T at(const Index& index) const { return buffer_[layout_.position(index)]; }
  void set(const Index& index, T value) const { buffer_.write(layout_.position(index), {value}); }

  // The elements in row-major order of their indices, whatever the strides.
  std::vector<T> read() const {
    detail::Wide count = layout_.empty() ? 0 : 1;
    for (const int64_t length : layout_.lengths) count = std::min(count * length, kMaxCount);
    detail::require_host_room(static_cast<size_t>(count), sizeof(T));
    std::vector<T> values;
    values.reserve(static_cast<size_t>(count));
    if (buffer_.size() > kSparse * count) {
      for_each_index(layout_.lengths, [&](const Index& i) { values.push_back(at(i)); });
    } else {
      const std::vector<T> whole = buffer_.read();
      for_each_index(layout_.lengths,
                     [&](const Index& i) { values.push_back(whole[layout_.position(i)]); });
    }
    return values;
  }

  // Every element must be written by the time it is read, and by the end of an accepted case.
  void expect_written(Place place = Place::here()) const {
    for (const Bounds run : detail::runs_of({layout_})) {
      buffer_.expect_written(run.begin, run.end - run.begin, place);
    }
  }

 private:
  static constexpr detail::Wide kMaxCount = detail::Wide{1} << 58;
  // Where gaps outnumber elements by this much, copying one by one is quicker than copying all.
  static constexpr detail::Wide kSparse = 64;

  Buffer<T> buffer_;
  Layout layout_;
};

// A tensor of drawn data. A case whose layout fits no buffer is discarded.
//
//   const wf::Layout layout = c.draw("layout", wf::layouts({rows, width}));
//   auto in = wf::input_tensor<float>(c, "in", layout, wf::reals(-1.f, 1.f));
template <class T, class Domain>
Tensor<T> input_tensor(Case& c, Text name, const Layout& layout, const Domain& elements) {
  const Buffer<T> buffer = c.input<T>(name, buffer_size_for<T>(layout), elements);
  guard_gaps(buffer, {layout});
  return {buffer, layout};
}

// An unwritten tensor, every element of which the library must write.
template <class T>
Tensor<T> output_tensor(Case& c, Text name, const Layout& layout, Place place = Place::here()) {
  Tensor<T> tensor(c.partial_output<T>(name, buffer_size_for<T>(layout)), layout);
  guard_gaps(tensor.buffer(), {layout});
  tensor.expect_written(place);
  return tensor;
}

}  // namespace warpfuzz
