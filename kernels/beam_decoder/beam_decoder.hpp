// A batched CTC prefix beam-search decoder.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>

#include "common/status.hpp"

namespace kernels::beam_decoder {

// One thread follows each hypothesis, and their state lives in shared memory.
inline constexpr int kMaxBeam = 128;
// These keep a candidate (hypothesis, token) and a node (frame, hypothesis) within an int.
inline constexpr int kMaxVocabulary = 1 << 23;
inline constexpr int kMaxFrames = 1 << 23;
// A block for each utterance, within every vendor's limit on the threads of a grid.
inline constexpr int kMaxBatch = 1 << 23;

struct Config {
  int batch = 1;
  int frames = 1;      // Of the longest utterance that the input has room for.
  int vocabulary = 1;  // The blank included.
  int beam = 1;        // At most the vocabulary.
  int blank = 0;
  // A frame whose blank has a log-probability above this is taken to be a blank without a search.
  // It may not be positive; zero skips nothing.
  float skip_threshold = 0;
};

// Device memory for the hypotheses of each utterance, best first. Only the first `counts[i]`
// hypotheses of utterance i are written, and of each only its own tokens.
struct Results {
  int* counts;    // [batch]
  float* scores;  // [batch, beam]: log-probabilities.
  int* lengths;   // [batch, beam]
  int* tokens;    // [batch, beam, frames]
};

// `lengths` is a host array with the frames of each utterance, from 0 to config.frames.
Status validate(const Config& config, const int* lengths);

Status workspace_size(const Config& config, size_t* bytes);

// Decodes `log_probs`, a device array of [batch, frames, vocabulary]. Minus infinity rules a token
// out. Among equal scores the extension of the better hypothesis wins, then the lower token.
Status decode(const Config& config, const float* log_probs, const int* lengths,
              const Results& results, void* workspace, size_t workspace_bytes,
              hipStream_t stream = nullptr);

}  // namespace kernels::beam_decoder
