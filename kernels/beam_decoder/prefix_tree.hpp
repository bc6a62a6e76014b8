// The token sequences of one utterance's hypotheses, as a tree that only grows.
#pragma once

#include <hip/hip_runtime.h>

#include "beam_decoder/workspace.hpp"

namespace kernels::beam_decoder {

inline constexpr int kEmptyPrefix = -1;

// Compares two prefixes of equal length. A prefix that left the beam and came back has two nodes,
// so different nodes do not yet mean different prefixes.
__device__ inline bool same_prefix(const Node* tree, int a, int b) {
  for (; a != b; a = tree[a].parent, b = tree[b].parent) {
    if (tree[a].token != tree[b].token) return false;
  }
  return true;
}

__device__ inline void write_prefix(const Node* tree, int node, int length, int* tokens) {
  for (int i = length - 1; i >= 0; --i, node = tree[node].parent) tokens[i] = tree[node].token;
}

}  // namespace kernels::beam_decoder
