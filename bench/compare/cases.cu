// Seven kinds of kernel at the sizes that a fuzzer tries, for the virtual GPU and for a real one.
#include <algorithm>
#include <cmath>
#include <cub/device/device_radix_sort.cuh>

#include "beam_decoder/beam_decoder.hpp"
#include "ctc_loss/ctc_loss.hpp"
#include "kernels.cuh"

namespace compare {
namespace {

// Device memory, unwritten unless it is given values.
template <class T>
struct Memory {
  explicit Memory(size_t count) : count(count) {
    if (cudaMalloc(&data, count * sizeof(T)) != cudaSuccess) std::abort();
  }
  explicit Memory(const std::vector<T>& values) : Memory(values.size()) {
    cudaMemcpy(data, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  }
  Memory(const Memory&) = delete;
  ~Memory() { cudaFree(data); }

  std::vector<T> read() const {
    std::vector<T> values(count);
    cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost);
    return values;
  }

  T* data = nullptr;
  size_t count;
};

Case one_to_one(void (*kernel)(const float*, float*, int), const std::vector<float>& values,
                const std::vector<float>& expected) {
  return [=] {
    const Memory<float> in(values), out(expected.size());
    const int count = static_cast<int>(values.size());
    kernel<<<(count + kThreads - 1) / kThreads, kThreads>>>(in.data, out.data, count);
    return out.read() == expected;
  };
}

Case elementwise(int scale) {
  const std::vector<float> values = numbers(kElements * scale);
  std::vector<float> expected = values;
  for (float& value : expected) value = 2 * value + 1;
  return one_to_one(scale_and_add, values, expected);
}

template <void (*kernel)(const float*, float*, int)>
Case reduction(int scale) {
  const std::vector<float> values = numbers(kElements * scale);
  return one_to_one(kernel, values, block_sums(values));
}

Case matrix_product(int scale) {
  const std::vector<float> a = numbers(kMatrix * kMatrix * scale), b = numbers(kMatrix * kMatrix);
  return [=, expected = product(a, b)] {
    const Memory<float> left(a), right(b), out(a.size());
    multiply_by_tiles<<<dim3(kMatrix / kTile, kMatrix / kTile * scale), dim3(kTile, kTile)>>>(
        left.data, right.data, out.data, kMatrix);
    return out.read() == expected;
  };
}

Case cub_sort(int scale) {
  std::vector<unsigned> keys(kElements * scale);
  for (unsigned i = 0; i < keys.size(); ++i) keys[i] = i * 2654435761U;
  std::vector<unsigned> expected = keys;
  std::sort(expected.begin(), expected.end());
  return [=] {
    const Memory<unsigned> in(keys), out(keys.size());
    const int count = static_cast<int>(keys.size());
    size_t bytes = 0;
    cub::DeviceRadixSort::SortKeys(nullptr, bytes, in.data, out.data, count);
    const Memory<char> workspace(bytes);
    cub::DeviceRadixSort::SortKeys(workspace.data, bytes, in.data, out.data, count);
    return out.read() == expected;
  };
}

// Uniform logits, so the loss of two distinct labels in ten frames is known.
Case ctc_loss(int scale) {
  constexpr int kFrames = 10, kClasses = 16;
  kernels::ctc_loss::Problem problem;
  problem.frames = kFrames;
  problem.batch = 2 * scale;
  problem.classes = kClasses;
  problem.input_strides = problem.gradient_strides = {problem.batch * kClasses, kClasses, 1};
  problem.input_lengths.assign(problem.batch, kFrames);
  problem.label_lengths.assign(problem.batch, 2);
  for (int i = 0; i < 2 * problem.batch; ++i) problem.labels.push_back(1 + i % 2);
  const std::vector<float> logits(kFrames * problem.batch * kClasses);
  return [=] {
    size_t bytes = 0;
    static_cast<void>(workspace_size(problem, &bytes));
    const Memory<float> in(logits), losses(problem.batch), gradient(logits.size());
    const Memory<char> workspace(bytes);
    const auto status =
        compute(problem, in.data, losses.data, gradient.data, workspace.data, bytes);
    const double expected = kFrames * std::log(kClasses) - std::log(495);
    return status == kernels::Status::kSuccess && std::abs(losses.read().back() - expected) < 1e-3;
  };
}

Case beam_decoder(int scale) {
  kernels::beam_decoder::Config config;
  config.batch = 2 * scale;
  config.frames = 10;
  config.vocabulary = 16;
  config.beam = 4;
  std::vector<float> scores = numbers(config.batch * config.frames * config.vocabulary);
  for (float& score : scores) score = score / 4 - 3;
  const std::vector<int> lengths(config.batch, config.frames);
  return [=] {
    size_t bytes = 0;
    static_cast<void>(workspace_size(config, &bytes));
    const int hypotheses = config.batch * config.beam;
    const Memory<float> in(scores), best(hypotheses);
    const Memory<int> counts(config.batch), sizes(hypotheses), tokens(hypotheses * config.frames);
    const Memory<char> workspace(bytes);
    const auto status =
        decode(config, in.data, lengths.data(), {counts.data, best.data, sizes.data, tokens.data},
               workspace.data, bytes);
    const std::vector<float> found = best.read();
    return status == kernels::Status::kSuccess && counts.read().back() == config.beam &&
           std::is_sorted(found.rbegin(), found.rbegin() + config.beam);
  };
}

}  // namespace
}  // namespace compare

int main(int argc, char** argv) {
  using namespace compare;
  return time_case(argc, argv,
                   {{"elementwise", elementwise},
                    {"tree_reduction", reduction<sum_by_tree>},
                    {"shuffle_reduction", reduction<sum_by_shuffles>},
                    {"matrix_product", matrix_product},
                    {"cub_sort", cub_sort},
                    {"ctc_loss", ctc_loss},
                    {"beam_decoder", beam_decoder}});
}
