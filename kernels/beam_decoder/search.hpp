// One frame of the search. A block decodes one utterance, and thread i follows hypothesis i.
#pragma once

#include <hip/hip_runtime.h>

#include "beam_decoder/beam_decoder.hpp"
#include "beam_decoder/prefix_tree.hpp"
#include "common/block_reduce.hpp"
#include "common/log_space.hpp"

namespace kernels::beam_decoder {

inline constexpr int kNone = -1;

struct Hypothesis {
  float score;
  float ends_in_blank;  // The two parts of the score.
  float ends_in_token;
  int node;
  int length;
  int last;  // Its last token, or kNone.
};

// A hypothesis followed by a token. With the blank as its token, the prefix stays as it is.
struct Candidate {
  float score;
  int index;  // hypothesis * vocabulary + token
};

__device__ inline Candidate shuffle_down(Candidate candidate, int distance) {
  return {__shfl_down(candidate.score, distance), __shfl_down(candidate.index, distance)};
}

__device__ inline bool outranks(Candidate a, Candidate b) {
  return a.score > b.score || (a.score == b.score && a.index < b.index);
}

struct Better {
  __device__ Candidate operator()(Candidate a, Candidate b) const { return outranks(b, a) ? b : a; }
};

// The state of the search, in shared memory.
struct Beam {
  Hypothesis hypotheses[kMaxBeam];
  // The hypothesis that is one token short of each, or kNone.
  int parents[kMaxBeam];
};

struct Frame {
  const float* log_probs;
  int vocabulary;
  int blank;
};

// The score of the paths that add `token` to a prefix. A repeat needs a blank in between.
__device__ inline float extend(const Hypothesis& from, int token, const Frame& frame) {
  return (token == from.last ? from.ends_in_blank : from.score) + frame.log_probs[token];
}

__device__ inline int find_parent(const Beam& beam, int count, const Node* tree, int child) {
  const Hypothesis& own = beam.hypotheses[child];
  if (own.length == 0) return kNone;
  const int prefix = tree[own.node].parent;
  for (int i = 0; i < count; ++i) {
    const Hypothesis& other = beam.hypotheses[i];
    if (other.length == own.length - 1 && same_prefix(tree, other.node, prefix)) return i;
  }
  return kNone;
}

// Hypothesis `i` after a frame that leaves its prefix alone, with the paths from its parent.
__device__ inline Hypothesis stay(const Beam& beam, int i, const Frame& frame) {
  Hypothesis next = beam.hypotheses[i];
  next.ends_in_blank = next.score + frame.log_probs[frame.blank];
  if (next.last != kNone) next.ends_in_token += frame.log_probs[next.last];
  if (beam.parents[i] != kNone) {
    const float from_parent = extend(beam.hypotheses[beam.parents[i]], next.last, frame);
    next.ends_in_token = log_add(next.ends_in_token, from_parent);
  }
  next.score = log_add(next.ends_in_blank, next.ends_in_token);
  return next;
}

// Whether the beam holds this extension already, in which case stay() has counted its paths.
__device__ inline bool has_child(const Beam& beam, int count, int parent, int token) {
  for (int i = 0; i < count; ++i) {
    if (beam.parents[i] == parent && beam.hypotheses[i].last == token) return true;
  }
  return false;
}

// The best candidate of hypothesis `i` that ranks below `bound`. Its index is kNone if none is
// left.
__device__ inline Candidate next_candidate(const Beam& beam, int count, int i, const Frame& frame,
                                           float stay_score, Candidate bound) {
  const Hypothesis own = beam.hypotheses[i];
  const int first = i * frame.vocabulary;
  while (true) {
    Candidate best{kLogZero, kNone};
    for (int token = 0; token < frame.vocabulary; ++token) {
      const float score = token == frame.blank ? stay_score : extend(own, token, frame);
      const Candidate candidate{score, first + token};
      if (outranks(bound, candidate) && outranks(candidate, best)) best = candidate;
    }
    if (best.index == kNone || !has_child(beam, count, i, best.index - first)) return best;
    bound = best;
  }
}

}  // namespace kernels::beam_decoder
