// The decoder's workspace holds a prefix tree for each utterance, then the utterances' lengths.
#pragma once

#include <cstddef>

#include "beam_decoder/beam_decoder.hpp"

namespace kernels::beam_decoder {

struct Node {
  int parent;
  int token;
};

// A frame adds at most one node for each hypothesis.
inline size_t node_count(const Config& config) {
  return static_cast<size_t>(config.batch) * config.frames * config.beam;
}

}  // namespace kernels::beam_decoder
