// Domains for sequence models: ragged lengths, labels, beam searches and log-probabilities.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <vector>

#include "warpfuzz/case.hpp"
#include "warpfuzz/domains/combinators.hpp"
#include "warpfuzz/domains/numbers.hpp"

namespace warpfuzz {
namespace detail {

// Bulk data within a domain: a long vector costs the case one seed, not a draw for each element.
template <class T, class Domain>
std::vector<T> draw_values(Draws& draws, Text name, size_t count, const Domain& elements) {
  return Case(draws.chooser()).values<T>(name, count, elements);
}

inline void show_labels(Text name, const std::vector<int>& labels) {
  int64_t first[kShownNumbers];
  std::copy_n(labels.begin(), std::min(labels.size(), kShownNumbers), first);
  const Part part{"labels", first, labels.size()};
  if (!labels.empty()) show_built(name, &part, 1);
}

WARPFUZZ_DETAIL_UNINSTRUMENTED inline void normalise_rows(float* values, size_t rows, size_t width,
                                                          float scale, float floor) {
  for (float* row = values; row != values + rows * width; row += width) {
    float peak = row[0];
    for (size_t i = 1; i < width; ++i) peak = row[i] > peak ? row[i] : peak;
    double sum = 0;
    for (size_t i = 0; i < width; ++i) {
      row[i] = row[i] < floor && row[i] < peak ? -__builtin_inff() : (row[i] - peak) * scale;
      sum += __builtin_exp(row[i]);
    }
    const double normaliser = __builtin_log(sum);
    for (size_t i = 0; i < width; ++i) row[i] = static_cast<float>(row[i] - normaliser);
  }
}

}  // namespace detail

// The lengths of `count` sequences, each from `low` to `high`: all equal, at both bounds, or
// anywhere between. They are simplest at the case file's `at_least`, so that { at_least = 10 }
// makes them all 10.
//   const std::vector<int> lengths = c.draw("lengths", wf::ragged_lengths(batch, 0, frames));
template <class Low, class High>
auto ragged_lengths(size_t count, Low low, High high) {
  using T = std::common_type_t<Low, High>;
  return compose([=](Draws& draws) {
    const T shortest = draws.draw("at_least", integers<T>(low, high));
    return detail::draw_values<T>(draws, "each", count, integers<T>(shortest, high));
  });
}

// `length` labels below `classes`, none of them `blank`; give -1 if there is no blank. However many
// classes there are, about one label in four repeats the one before.
//   const std::vector<int> labels = c.draw("labels", wf::label_sequences(length, classes, blank));
inline auto label_sequences(size_t length, int classes, int blank = -1) {
  const auto make = [=](Draws& draws) {
    if (length == 0) return std::vector<int>();
    const bool has_blank = blank >= 0 && blank < classes;
    const int choices = has_blank ? classes - 1 : classes;
    if (choices < 1) detail::misuse("wf::label_sequences needs a class that is not the blank");
    auto labels = detail::draw_values<int>(draws, "symbols", length, integers(0, choices - 1));
    const auto repeats = detail::draw_values<char>(draws, "repeats", length, integers(0, 3));
    for (size_t i = 0; i < length; ++i) {
      if (has_blank && labels[i] >= blank) ++labels[i];
      if (i > 0 && repeats[i] == 3) labels[i] = labels[i - 1];
    }
    return labels;
  };
  return detail::shown_by(detail::show_labels, compose(make));
}

struct BeamConfiguration {
  int beam = 1;
  int vocabulary = 1;  // At least the beam. It includes the blank.
  int blank = 0;
};

// Beam searches that a decoder must take. Both sizes are extents.
//   const auto [beam, vocabulary, blank] = c.draw("search", wf::beam_configurations(128, 1024));
inline auto beam_configurations(int max_beam, int max_vocabulary) {
  return compose([=](Draws& draws) {
    BeamConfiguration search;
    search.beam = draws.draw("beam", extent(1, std::min(max_beam, max_vocabulary)));
    search.vocabulary = draws.draw("vocabulary", extent(search.beam, max_vocabulary));
    search.blank = draws.draw("blank", integers(0, search.vocabulary - 1));
    return search;
  });
}

class LogProbabilities {
 public:
  using value_type = std::vector<float>;

  LogProbabilities(size_t rows, size_t width) : rows_(rows), width_(width) {}

  // Lets probabilities be zero, so that values are minus infinity.
  LogProbabilities with_zeros() const {
    LogProbabilities wider = *this;
    wider.zeros_ = true;
    return wider;
  }

  value_type draw(Draws& draws, Text name) const {
    return draws.draw(
        name, compose([this](Draws& inner) {
          detail::require_host_room(rows_, width_ * sizeof(float));
          value_type values =
              detail::draw_values<float>(inner, "logits", rows_ * width_, reals(-1.F, 1.F));
          // From nearly flat rows to the single spikes that a trained model gives.
          const auto scale = static_cast<float>(1 << inner.draw("log2_scale", integers(0, 5)));
          const float floor = zeros_ ? inner.draw("zero_below", reals(-1.F, 1.F)) : -1.F;
          if (width_ > 0) detail::normalise_rows(values.data(), rows_, width_, scale, floor);
          return values;
        }));
  }

 private:
  size_t rows_;
  size_t width_;
  bool zeros_ = false;
};

// `rows` rows of `width` finite logarithms of probabilities. Each row's probabilities sum to one.
//   auto in = c.upload("in", c.draw("frames", wf::log_probabilities(frames, vocabulary)));
inline LogProbabilities log_probabilities(size_t rows, size_t width) { return {rows, width}; }

}  // namespace warpfuzz
