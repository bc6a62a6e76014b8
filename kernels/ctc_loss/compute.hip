// Uploads a problem's lengths and labels, and launches the loss's kernels.
#include <algorithm>

#include "common/launch.hpp"
#include "ctc_loss/backward.hpp"
#include "ctc_loss/ctc_loss.hpp"
#include "ctc_loss/forward.hpp"

namespace kernels::ctc_loss {
namespace {

struct Workspace {
  WorkspaceLayout layout;
  float* words;

  template <class T>
  T* get(const Part& part) const {
    return reinterpret_cast<T*>(words + part.offset);
  }
};

template <class T>
hipError_t upload(T* to, const std::vector<T>& from, hipStream_t stream) {
  if (from.empty()) return hipSuccess;
  return hipMemcpyAsync(to, from.data(), from.size() * sizeof(T), hipMemcpyHostToDevice, stream);
}

hipError_t upload_utterances(const Problem& problem, const Workspace& space, hipStream_t stream) {
  std::vector<Utterance> utterances;
  int64_t first_label = 0;
  for (int n = 0; n < problem.batch; ++n) {
    utterances.push_back({first_label, problem.label_lengths[n], problem.input_lengths[n]});
    first_label += problem.label_lengths[n];
  }
  hipError_t error = upload(space.get<Utterance>(space.layout.utterances), utterances, stream);
  if (error == hipSuccess)
    error = upload(space.get<int>(space.layout.labels), problem.labels, stream);
  // The copy must have read `utterances` before they go.
  return error == hipSuccess ? hipStreamSynchronize(stream) : error;
}

template <class T>
Tensor<T> tensor_of(T* data, const Strides& strides) {
  return {data, strides[0], strides[1], strides[2]};
}

template <class T>
void launch(const Problem& problem, const void* input, float* losses, void* gradient,
            const Workspace& space, hipStream_t stream) {
  const WorkspaceLayout& layout = space.layout;
  const Batch<T> batch{problem.frames,
                       problem.batch,
                       problem.classes,
                       problem.blank,
                       layout.max_states,
                       problem.apply_softmax,
                       tensor_of(static_cast<const T*>(input), problem.input_strides),
                       space.get<float>(layout.normalisers),
                       space.get<float>(layout.alphas),
                       space.get<float>(layout.betas),
                       space.get<Utterance>(layout.utterances),
                       space.get<int>(layout.labels)};
  const size_t label_bytes = layout.max_states / 2 * sizeof(int);
  const auto block_per_row = [&](int64_t frames) { return grid_for(frames * problem.batch, 1); };

  if (problem.apply_softmax) {
    const std::vector<int>& lengths = problem.input_lengths;
    const int longest = *std::max_element(lengths.begin(), lengths.end());
    find_normalisers<<<block_per_row(longest), kBlockThreads, 0, stream>>>(batch, longest);
  }
  run_forward<<<problem.batch, kBlockThreads, label_bytes, stream>>>(batch, losses);
  if (gradient == nullptr) return;
  run_backward<<<problem.batch, kBlockThreads, label_bytes, stream>>>(batch);
  write_gradient<<<block_per_row(problem.frames), kBlockThreads, 0, stream>>>(
      batch, losses, space.get<float>(layout.occupancy),
      tensor_of(static_cast<T*>(gradient), problem.gradient_strides));
}

}  // namespace

Status compute(const Problem& problem, const void* input, float* losses, void* gradient,
               void* workspace, size_t workspace_bytes, hipStream_t stream) {
  Workspace space{{}, static_cast<float*>(workspace)};
  Status status = validate(problem);
  if (status == Status::kSuccess) status = lay_out_workspace(problem, &space.layout);
  if (status != Status::kSuccess) return status;
  const auto needed = static_cast<size_t>(space.layout.words * kWordBytes);
  if (!input || !losses || !workspace || workspace_bytes < needed) return Status::kInvalidArgument;

  if (upload_utterances(problem, space, stream) != hipSuccess) return Status::kDeviceError;
  const auto typed_launch = problem.type == DataType::kHalf ? launch<__half> : launch<float>;
  typed_launch(problem, input, losses, gradient, space, stream);
  return status_of(hipGetLastError());
}

}  // namespace kernels::ctc_loss
