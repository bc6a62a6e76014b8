// How the loss carves its workspace into arrays.
#pragma once

#include <cstdint>

#include "ctc_loss/ctc_loss.hpp"

namespace kernels::ctc_loss {

// Every array holds floats or ints, so the workspace is measured in words of this size.
inline constexpr int64_t kWordBytes = 4;

struct Part {
  int64_t offset = 0;
  int64_t words = 0;
};

struct WorkspaceLayout {
  // Labels with a blank before, between and after them are the states of an alignment.
  int max_states = 1;
  Part occupancy;    // [frames, batch, classes]: the share of the alignments that emit each class.
  Part normalisers;  // [batch, frames]: the logarithm of each softmax's denominator.
  Part alphas;       // [batch, frames, max_states]: from the first frame up to each state.
  Part betas;        // [batch, frames, max_states]: from each state on to the last frame.
  Part utterances;   // [batch] of Utterance.
  Part labels;
  int64_t words = 0;
};

struct Utterance {
  int64_t first_label;
  int label_length;
  int input_length;
};

// `problem` must have legal sizes and lengths. Fails only with kTooLarge.
Status lay_out_workspace(const Problem& problem, WorkspaceLayout* layout);

}  // namespace kernels::ctc_loss
