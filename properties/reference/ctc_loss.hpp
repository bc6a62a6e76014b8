// The CTC loss of one utterance on the CPU, in double precision, and its closed form.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "log_space.hpp"

namespace reference {

// An alignment needs a frame for each label, and one for a blank between each two that are equal.
inline int frames_needed(const std::vector<int>& labels) {
  int frames = static_cast<int>(labels.size());
  for (size_t i = 1; i < labels.size(); ++i) frames += labels[i] == labels[i - 1] ? 1 : 0;
  return frames;
}

// `rows` holds a row of inputs for each frame.
inline double ctc_loss(const std::vector<std::vector<double>>& rows, const std::vector<int>& labels,
                       int blank, bool apply_softmax) {
  // The paths so far that have emitted i labels, by whether their last frame is a blank.
  std::vector<double> in_blank(labels.size() + 1, kLogZero);
  std::vector<double> in_label = in_blank;
  in_blank[0] = 0;
  for (const std::vector<double>& row : rows) {
    double normaliser = apply_softmax ? kLogZero : 0;
    if (apply_softmax) {
      for (const double value : row) normaliser = log_add(normaliser, value);
    }
    for (size_t i = labels.size() + 1; i-- > 0;) {
      in_blank[i] = log_add(in_blank[i], in_label[i]) + row[blank] - normaliser;
      if (i == 0) break;
      double arriving = log_add(in_label[i], in_blank[i - 1]);
      if (i > 1 && labels[i - 1] != labels[i - 2]) arriving = log_add(arriving, in_label[i - 1]);
      in_label[i] = arriving + row[labels[i - 1]] - normaliser;
    }
  }
  return -log_add(in_blank.back(), in_label.back());
}

// With uniform logits all alignments are equally likely, and they can be counted: the frames to
// spare are shared out among the 2L + 1 runs of labels and blanks.
inline double uniform_ctc_loss(int frames, int classes, const std::vector<int>& labels) {
  const double spare = frames - frames_needed(labels);
  if (spare < 0) return -kLogZero;
  const double dividers = 2.0 * static_cast<double>(labels.size());
  const double log_alignments =
      std::lgamma(spare + dividers + 1) - std::lgamma(spare + 1) - std::lgamma(dividers + 1);
  return frames * std::log(classes) - log_alignments;
}

}  // namespace reference
