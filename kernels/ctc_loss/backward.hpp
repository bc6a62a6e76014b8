// The kernels that give the gradient: the backward recursion, then each frame's derivative.
#pragma once

#include "ctc_loss/forward.hpp"

namespace kernels::ctc_loss {

// A block for each utterance. A beta leaves out its own frame's emission, so that an alpha plus a
// beta counts each frame once.
template <class T>
__global__ void run_backward(Batch<T> batch) {
  const int64_t n = blockIdx.x;
  const Utterance utterance = batch.utterances[n];
  const int* labels = stage_labels(batch.labels, utterance);
  const int states = 2 * utterance.label_length + 1;

  for (int t = utterance.input_length - 1; t >= 0; --t) {
    float* betas = batch.betas + batch.row(t, n) * batch.max_states;
    const auto through = [&](int next) {
      const int emitted = class_of_state(labels, next, batch.blank);
      return betas[batch.max_states + next] + batch.log_prob(t + 1, n, emitted);
    };
    for (int s = static_cast<int>(threadIdx.x); s < states; s += kBlockThreads) {
      float leaving = s >= states - 2 ? 0 : kLogZero;
      if (t + 1 < utterance.input_length) {
        leaving = s + 1 < states ? log_add(through(s), through(s + 1)) : through(s);
        if (s + 2 < states && may_skip_to(labels, s + 2))
          leaving = log_add(leaving, through(s + 2));
      }
      betas[s] = leaving;
    }
    __syncthreads();
  }
}

// Sums a frame's states by class. Each thread keeps to its own classes, which needs no atomics and
// adds in a fixed order.
template <class T>
__device__ void sum_occupancy(const Batch<T>& batch, int64_t t, int64_t n, float loss,
                              float* occupancy) {
  const int thread = static_cast<int>(threadIdx.x);
  for (int64_t c = thread; c < batch.classes; c += kBlockThreads) occupancy[c] = 0;
  const Utterance utterance = batch.utterances[n];
  const int64_t first = batch.row(t, n) * batch.max_states;
  for (int s = 0; s <= 2 * utterance.label_length; ++s) {
    const int c = class_of_state(batch.labels + utterance.first_label, s, batch.blank);
    if (c % kBlockThreads != thread) continue;
    occupancy[c] += expf(batch.alphas[first + s] + batch.betas[first + s] + loss);
  }
}

// A block takes one frame of one utterance at a time.
template <class T>
__global__ void write_gradient(Batch<T> batch, const float* losses, float* occupancies,
                               Tensor<T> gradient) {
  const int64_t rows = static_cast<int64_t>(batch.frames) * batch.size;
  for (int64_t row = blockIdx.x; row < rows; row += gridDim.x) {
    const int64_t t = row / batch.size;
    const int64_t n = row % batch.size;
    const bool contributes = t < batch.utterances[n].input_length && losses[n] != -kLogZero;
    float* occupancy = occupancies + row * batch.classes;
    if (contributes) sum_occupancy(batch, t, n, losses[n], occupancy);
    for (int64_t c = threadIdx.x; c < batch.classes; c += kBlockThreads) {
      float derivative = 0;
      if (contributes) {
        derivative = (batch.apply_softmax ? expf(batch.log_prob(t, n, c)) : 0) - occupancy[c];
      }
      store(gradient.at(t, n, c), derivative);
    }
  }
}

}  // namespace kernels::ctc_loss
