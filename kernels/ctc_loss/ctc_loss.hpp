// The connectionist temporal classification loss and its gradient, in float and half.
#pragma once

#include <hip/hip_runtime_api.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/status.hpp"

namespace kernels::ctc_loss {

// An utterance's labels are staged in shared memory, where this many take 32 KiB.
inline constexpr int kMaxLabelLength = 8192;
// A block for each utterance, within every vendor's limit on the threads of a grid.
inline constexpr int kMaxBatch = 1 << 23;

enum class DataType { kFloat, kHalf };

// In elements, for the axes [frame, utterance, class]. No axis may step backwards.
using Strides = std::array<int64_t, 3>;

// Everything here is host data.
struct Problem {
  int frames = 1;
  int batch = 1;
  int classes = 1;  // The blank included.
  int blank = 0;
  DataType type = DataType::kFloat;  // Of the input and the gradient.
  bool apply_softmax = true;         // If not, the input holds log-probabilities.
  Strides input_strides{};           // The input may overlap itself.
  Strides gradient_strides{};        // Nested: each axis steps over the one inside it.
  std::vector<int> input_lengths;    // Of each utterance, from 0 to `frames`.
  std::vector<int> label_lengths;    // Of each utterance, from 0 to kMaxLabelLength.
  std::vector<int> labels;           // One utterance after another. None is the blank.
};

Status validate(const Problem& problem);

Status workspace_size(const Problem& problem, size_t* bytes);

// Writes each utterance's negative log-likelihood to `losses`, and unless `gradient` is null, its
// derivative by the input. Labels that no alignment fits have an infinite loss. The gradient is
// zero for those, and for the frames past an utterance's length. Without a gradient, the work and
// the memory touched follow the utterances' own lengths.
Status compute(const Problem& problem, const void* input, float* losses, void* gradient,
               void* workspace, size_t workspace_bytes, hipStream_t stream = nullptr);

}  // namespace kernels::ctc_loss
