// The draws that Python's domains are made of. The domains with logic of their own are those of
// C++.
#include <algorithm>

#include "python/properties/calls.hpp"
#include "warpfuzz/domains/layouts.hpp"
#include "warpfuzz/domains/sequences.hpp"

namespace warpfuzz::python {
namespace {

using engine::Runner;

// Python has made room for the values.
template <class T>
void hand_over(const std::vector<T>& values, T* to) {
  std::ranges::copy(values, to);
}

}  // namespace

extern "C" {

int64_t warpfuzz_case_number(Case* c, const char* name, const detail::Range* range,
                             uint64_t* bits) {
  return in_case([&](Runner&) { *bits = detail::draw_number(c->chooser(), name, *range); });
}

int64_t warpfuzz_case_listed(Case* c, const char* name, detail::Type type, const uint64_t* values,
                             size_t count) {
  return in_case(
      [&](Runner&) { return detail::draw_listed(c->chooser(), name, type, values, count); });
}

int64_t warpfuzz_case_named(Case* c, const char* name, const char* const* names, size_t count) {
  const std::vector<Text> texts(names, names + count);
  return in_case(
      [&](Runner&) { return detail::draw_named(c->chooser(), name, texts.data(), count); });
}

int64_t warpfuzz_case_explain(Case* /*c*/, const char* name, const char* remark) {
  return in_case([&](Runner&) { detail::explain_draw(name, remark); });
}

int64_t warpfuzz_case_open_group(Case* c, const char* name) {
  return in_case([&](Runner&) { detail::open_group(c->chooser(), name); });
}

int64_t warpfuzz_case_open_list(Case* c, const char* name, size_t min_size, size_t max_size) {
  return in_case(
      [&](Runner&) { return detail::open_list(c->chooser(), name, min_size, max_size); });
}

int64_t warpfuzz_case_close_scope(Case* c) {
  return in_case([&](Runner&) { detail::close_scope(c->chooser()); });
}

int64_t warpfuzz_case_filter_start(Case* c) {
  return in_case([&](Runner&) { return detail::filter_start(c->chooser()); });
}

int64_t warpfuzz_case_filter_tried(Case* c, const char* name, size_t start, int tries,
                                   bool passed) {
  return in_case([&](Runner&) { detail::filter_tried(c->chooser(), name, start, tries, passed); });
}

// Draws in the group that is open. The offset comes after the strides.
int64_t warpfuzz_case_layout(Case* c, const char* name, const int64_t* lengths, size_t rank,
                             LayoutKinds kinds, int64_t* strides) {
  return in_case([&](Runner&) {
    const Layout layout = detail::LayoutDrawer(*c, {lengths, lengths + rank}).draw(kinds);
    detail::show_layout(name, layout);
    hand_over(layout.strides, strides);
    strides[rank] = layout.offset;
  });
}

int64_t warpfuzz_case_require_room(Case* /*c*/, size_t count, size_t element_bytes) {
  return in_case([&](Runner&) { detail::require_host_room(count, element_bytes); });
}

int64_t warpfuzz_case_ragged_lengths(Case* c, const char* name, size_t count, int64_t low,
                                     int64_t high, int64_t* lengths) {
  return in_case(
      [&](Runner&) { hand_over(c->draw(name, ragged_lengths(count, low, high)), lengths); });
}

int64_t warpfuzz_case_labels(Case* c, const char* name, size_t length, int classes, int blank,
                             int* labels) {
  return in_case(
      [&](Runner&) { hand_over(c->draw(name, label_sequences(length, classes, blank)), labels); });
}

int64_t warpfuzz_case_beam(Case* c, const char* name, int max_beam, int max_vocabulary,
                           BeamConfiguration* search) {
  return in_case(
      [&](Runner&) { *search = c->draw(name, beam_configurations(max_beam, max_vocabulary)); });
}

int64_t warpfuzz_case_log_probabilities(Case* c, const char* name, size_t rows, size_t width,
                                        bool with_zeros, float* values) {
  const LogProbabilities domain(rows, width);
  return in_case([&](Runner&) {
    hand_over(c->draw(name, with_zeros ? domain.with_zeros() : domain), values);
  });
}
}

}  // namespace warpfuzz::python
