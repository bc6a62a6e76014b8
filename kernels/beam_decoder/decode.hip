// The decoder's kernel and its launch.
#include <hip/hip_runtime.h>

#include "beam_decoder/beam_decoder.hpp"
#include "beam_decoder/search.hpp"
#include "common/launch.hpp"

namespace kernels::beam_decoder {
namespace {

// The best candidates of a frame, in order, in dynamic shared memory.
struct TopK {
  float* keys;
  int* indices;
};

size_t top_k_bytes(int beam) { return beam * (sizeof(float) + sizeof(int)); }

__device__ TopK carve_top_k(int beam) {
  extern __shared__ float top_k_storage[];
  float* keys = top_k_storage;
  return {keys, reinterpret_cast<int*>(keys + beam)};
}

// Merges the threads' candidates, each in falling order, and returns how many were kept.
__device__ int select_top_k(const Beam& beam, int count, int width, const Frame& frame, TopK top) {
  __shared__ Candidate warp_winners[kMaxBeam / kMinLanes];
  const int thread = static_cast<int>(threadIdx.x);
  Candidate own{kLogZero, kNone};
  float stay_score = kLogZero;
  if (thread < count) {
    stay_score = stay(beam, thread, frame).score;
    own = next_candidate(beam, count, thread, frame, stay_score, {-kLogZero, kNone});
  }
  int kept = 0;
  for (; kept < width; ++kept) {
    const Candidate winner = block_reduce(own, warp_winners, Better());
    if (winner.index == kNone) break;
    if (winner.index == own.index) {
      top.keys[kept] = winner.score;
      top.indices[kept] = winner.index;
      own = next_candidate(beam, count, thread, frame, stay_score, winner);
    }
  }
  __syncthreads();
  return kept;
}

// Advances the beam by one frame and returns its new size. The frame's nodes start at `first_node`.
__device__ int search_frame(Beam& beam, int count, int width, const Frame& frame, Node* tree,
                            int first_node) {
  const int thread = static_cast<int>(threadIdx.x);
  if (thread < count) beam.parents[thread] = find_parent(beam, count, tree, thread);
  __syncthreads();

  const TopK top = carve_top_k(width);
  const int kept = select_top_k(beam, count, width, frame, top);
  Hypothesis next{};
  if (thread < kept) {
    const int source = top.indices[thread] / frame.vocabulary;
    const int token = top.indices[thread] % frame.vocabulary;
    const float score = top.keys[thread];
    if (token == frame.blank) {
      next = stay(beam, source, frame);
      next.score = score;
    } else {
      const Hypothesis& from = beam.hypotheses[source];
      next = {score, kLogZero, score, first_node + thread, from.length + 1, token};
      tree[next.node] = {from.node, token};
    }
  }
  __syncthreads();
  if (thread < kept) beam.hypotheses[thread] = next;
  return kept;
}

// Every path takes the blank, so the order of the hypotheses stands.
__device__ void skip_frame(Hypothesis& hypothesis, float blank_log_prob) {
  hypothesis.score += blank_log_prob;
  hypothesis.ends_in_blank = hypothesis.score;
  hypothesis.ends_in_token = kLogZero;
}

__global__ void decode_utterances(Config config, const float* log_probs, const int* lengths,
                                  Node* trees, Results results) {
  __shared__ Beam beam;
  const int thread = static_cast<int>(threadIdx.x);
  const int64_t utterance = blockIdx.x;
  Node* tree = trees + utterance * config.frames * config.beam;

  int count = 1;
  if (thread == 0) beam.hypotheses[0] = {0, 0, kLogZero, kEmptyPrefix, 0, kNone};
  const int length = lengths[utterance];
  for (int t = 0; t < length; ++t) {
    __syncthreads();
    const Frame frame{log_probs + (utterance * config.frames + t) * config.vocabulary,
                      config.vocabulary, config.blank};
    const float blank_log_prob = frame.log_probs[config.blank];
    if (blank_log_prob <= config.skip_threshold) {
      count = search_frame(beam, count, config.beam, frame, tree, t * config.beam);
    } else if (thread < count) {
      skip_frame(beam.hypotheses[thread], blank_log_prob);
    }
  }
  __syncthreads();

  if (thread == 0) results.counts[utterance] = count;
  if (thread < count) {
    const Hypothesis& own = beam.hypotheses[thread];
    const int64_t slot = utterance * config.beam + thread;
    results.scores[slot] = own.score;
    results.lengths[slot] = own.length;
    write_prefix(tree, own.node, own.length, results.tokens + slot * config.frames);
  }
}

}  // namespace

Status decode(const Config& config, const float* log_probs, const int* lengths,
              const Results& results, void* workspace, size_t workspace_bytes, hipStream_t stream) {
  size_t needed = 0;
  Status status = validate(config, lengths);
  if (status == Status::kSuccess) status = workspace_size(config, &needed);
  if (status != Status::kSuccess) return status;
  if (!log_probs || !results.counts || !results.scores || !results.lengths || !results.tokens ||
      !workspace || workspace_bytes < needed) {
    return Status::kInvalidArgument;
  }

  Node* trees = static_cast<Node*>(workspace);
  int* device_lengths = reinterpret_cast<int*>(trees + node_count(config));
  int threads = 0;
  hipError_t error = round_up_to_warps(config.beam, &threads);
  if (error == hipSuccess) {
    error = hipMemcpyAsync(device_lengths, lengths, config.batch * sizeof(int),
                           hipMemcpyHostToDevice, stream);
  }
  if (error != hipSuccess) return Status::kDeviceError;
  decode_utterances<<<config.batch, threads, top_k_bytes(config.beam), stream>>>(
      config, log_probs, device_lengths, trees, results);
  return status_of(hipGetLastError());
}

}  // namespace kernels::beam_decoder
