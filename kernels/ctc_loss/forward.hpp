// The kernels that give the loss: the softmax's denominators, then the forward recursion.
#pragma once

#include "common/block_reduce.hpp"
#include "common/log_space.hpp"
#include "ctc_loss/lattice.hpp"

namespace kernels::ctc_loss {

// A block takes one frame of one utterance at a time. No utterance has more than `longest` frames.
template <class T>
__global__ void find_normalisers(Batch<T> batch, int longest) {
  __shared__ float scratch[kBlockThreads / kMinLanes];
  const int64_t rows = static_cast<int64_t>(longest) * batch.size;
  for (int64_t row = blockIdx.x; row < rows; row += gridDim.x) {
    const int64_t t = row / batch.size;
    const int64_t n = row % batch.size;
    if (t >= batch.utterances[n].input_length) continue;

    float peak = kLogZero;
    for (int64_t c = threadIdx.x; c < batch.classes; c += kBlockThreads) {
      peak = fmaxf(peak, to_float(*batch.input.at(t, n, c)));
    }
    peak = block_reduce(peak, scratch, [](float a, float b) { return fmaxf(a, b); });
    float sum = 0;
    for (int64_t c = threadIdx.x; c < batch.classes; c += kBlockThreads) {
      sum += expf(to_float(*batch.input.at(t, n, c)) - peak);
    }
    sum = block_reduce(sum, scratch, [](float a, float b) { return a + b; });
    if (threadIdx.x == 0) batch.normalisers[batch.row(t, n)] = peak + logf(sum);
  }
}

// Copies an utterance's labels to dynamic shared memory, since every frame reads them again.
__device__ inline const int* stage_labels(const int* labels, const Utterance& utterance) {
  extern __shared__ int staged_labels[];
  for (int i = static_cast<int>(threadIdx.x); i < utterance.label_length; i += kBlockThreads) {
    staged_labels[i] = labels[utterance.first_label + i];
  }
  __syncthreads();
  return staged_labels;
}

// A block for each utterance. An alpha includes its own frame's emission.
template <class T>
__global__ void run_forward(Batch<T> batch, float* losses) {
  const int64_t n = blockIdx.x;
  const Utterance utterance = batch.utterances[n];
  const int* labels = stage_labels(batch.labels, utterance);
  const int states = 2 * utterance.label_length + 1;

  const float* previous = nullptr;
  for (int t = 0; t < utterance.input_length; ++t) {
    float* alphas = batch.alphas + batch.row(t, n) * batch.max_states;
    for (int s = static_cast<int>(threadIdx.x); s < states; s += kBlockThreads) {
      float arriving = s < 2 ? 0 : kLogZero;
      if (t > 0) {
        arriving = s > 0 ? log_add(previous[s], previous[s - 1]) : previous[s];
        if (may_skip_to(labels, s)) arriving = log_add(arriving, previous[s - 2]);
      }
      alphas[s] = arriving + batch.log_prob(t, n, class_of_state(labels, s, batch.blank));
    }
    previous = alphas;
    __syncthreads();
  }

  if (threadIdx.x != 0) return;
  float likelihood = states == 1 ? 0 : kLogZero;
  if (utterance.input_length > 0) {
    // An alignment ends in the last blank or, if there is one, in the last label.
    likelihood = previous[states - 1];
    if (states > 1) likelihood = log_add(likelihood, previous[states - 2]);
  }
  losses[n] = -likelihood;
}

}  // namespace kernels::ctc_loss
