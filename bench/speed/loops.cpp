// The floors: the same work for each thread as plain loops, with no checks and no vectorisation.
#include <cmath>
#include <numeric>

#include "workloads.hpp"

namespace {

[[gnu::noinline]] void softmax_block(const float* row, float* out, int width, int threads) {
  float cell[kThreads];
  for (int t = 0; t < threads; ++t) {
    float largest = -1e30f;
    for (int i = t; i < width; i += threads) largest = std::fmax(largest, row[i]);
    cell[t] = largest;
  }
  for (int step = threads / 2; step > 0; step /= 2) {
    for (int t = 0; t < threads; ++t) {
      if (t < step) cell[t] = std::fmax(cell[t], cell[t + step]);
    }
  }
  const float largest = cell[0];

  for (int t = 0; t < threads; ++t) {
    float sum = 0;
    for (int i = t; i < width; i += threads) sum += std::exp(row[i] - largest);
    cell[t] = sum;
  }
  for (int step = threads / 2; step > 0; step /= 2) {
    for (int t = 0; t < threads; ++t) {
      if (t < step) cell[t] += cell[t + step];
    }
  }
  for (int t = 0; t < threads; ++t) {
    for (int i = t; i < width; i += threads) out[i] = std::exp(row[i] - largest) / cell[0];
  }
}

[[gnu::noinline]] void sort_block(const float* in, float* out, int threads) {
  float offered[kThreads];
  for (int t = 0; t < threads; ++t) out[t] = in[t];
  for (int size = 2; size <= 32; size *= 2) {
    for (int distance = size / 2; distance > 0; distance /= 2) {
      for (int t = 0; t < threads; ++t) offered[t] = out[t];
      for (int t = 0; t < threads; ++t) {
        const bool keeps_less = ((t & distance) == 0) == ((t % 32 & size) == 0);
        const float other = offered[t ^ distance];
        out[t] = keeps_less ? std::fmin(out[t], other) : std::fmax(out[t], other);
      }
    }
  }
}

// The copies stand for those to and from a GPU.
template <class Work>
std::vector<float> with_copies(const std::vector<float>& input, Work work) {
  const std::vector<float> in(input.begin(), input.end());
  std::vector<float> out(input.size());
  work(in.data(), out.data());
  return {out.begin(), out.end()};
}

}  // namespace

std::vector<float> softmax_in_loops(const std::vector<float>& input) {
  return with_copies(input, [](const float* in, float* out) {
    for (int at = 0; at < kRows * kWidth; at += kWidth)
      softmax_block(in + at, out + at, kWidth, kThreads);
  });
}

std::vector<float> sort_lanes_in_loops(const std::vector<float>& input) {
  return with_copies(input, [&](const float* in, float* out) {
    for (size_t at = 0; at < input.size(); at += kThreads) sort_block(in + at, out + at, kThreads);
  });
}

std::vector<float> scan_in_loops(const std::vector<float>& input) {
  return with_copies(
      input, [&](const float* in, float* out) { std::partial_sum(in, in + input.size(), out); });
}
