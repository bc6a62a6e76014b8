// What the loss's kernels share: the arrays of a batch, and the states of an alignment.
#pragma once

#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <cstdint>

#include "ctc_loss/workspace.hpp"

namespace kernels::ctc_loss {

// Whole warps on every GPU. Rows are seldom long enough to feed more threads.
inline constexpr int kBlockThreads = 64;

__device__ inline float to_float(float value) { return value; }
__device__ inline float to_float(__half value) { return __half2float(value); }
__device__ inline void store(float* to, float value) { *to = value; }
__device__ inline void store(__half* to, float value) { *to = __float2half(value); }

template <class T>
struct Tensor {
  T* data;
  int64_t frame_stride;
  int64_t utterance_stride;
  int64_t class_stride;

  __device__ T* at(int64_t frame, int64_t utterance, int64_t c) const {
    return data + (frame * frame_stride + utterance * utterance_stride + c * class_stride);
  }
};

template <class T>
struct Batch {
  int frames;
  int size;
  int classes;
  int blank;
  int max_states;
  bool apply_softmax;
  Tensor<const T> input;
  float* normalisers;
  float* alphas;
  float* betas;
  const Utterance* utterances;
  const int* labels;

  __device__ int64_t row(int64_t frame, int64_t utterance) const {
    return utterance * frames + frame;
  }

  __device__ float log_prob(int64_t frame, int64_t utterance, int64_t c) const {
    const float value = to_float(*input.at(frame, utterance, c));
    return apply_softmax ? value - normalisers[row(frame, utterance)] : value;
  }
};

// Odd states emit a label, and even ones the blank.
__device__ inline int class_of_state(const int* labels, int state, int blank) {
  return state % 2 == 0 ? blank : labels[state / 2];
}

// Whether an alignment may reach `state` from two states back: only over a blank, between labels
// that differ.
__device__ inline bool may_skip_to(const int* labels, int state) {
  if (state % 2 == 0 || state < 3) return false;
  return labels[state / 2] != labels[state / 2 - 1];
}

}  // namespace kernels::ctc_loss
