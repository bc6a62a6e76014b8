// The decoder's host-side rules: which configurations it takes, and the workspace they need.
#include <algorithm>

#include "beam_decoder/beam_decoder.hpp"
#include "beam_decoder/workspace.hpp"
#include "common/checked_size.hpp"

namespace kernels::beam_decoder {
namespace {

bool within(int value, int low, int high) { return low <= value && value <= high; }

Status validate_shape(const Config& config) {
  const bool legal = within(config.batch, 1, kMaxBatch) && within(config.frames, 1, kMaxFrames) &&
                     within(config.vocabulary, 1, kMaxVocabulary) &&
                     within(config.beam, 1, std::min(kMaxBeam, config.vocabulary)) &&
                     within(config.blank, 0, config.vocabulary - 1) && config.skip_threshold <= 0;
  if (!legal) return Status::kInvalidArgument;
  const CheckedSize input = CheckedSize(config.batch) * config.frames * config.vocabulary;
  return (input * sizeof(float)).fits() ? Status::kSuccess : Status::kTooLarge;
}

}  // namespace

Status validate(const Config& config, const int* lengths) {
  if (const Status status = validate_shape(config); status != Status::kSuccess) return status;
  const auto fits = [&](int length) { return within(length, 0, config.frames); };
  const bool legal = lengths != nullptr && std::all_of(lengths, lengths + config.batch, fits);
  return legal ? Status::kSuccess : Status::kInvalidArgument;
}

Status workspace_size(const Config& config, size_t* bytes) {
  if (const Status status = validate_shape(config); status != Status::kSuccess) return status;
  *bytes = node_count(config) * sizeof(Node) + config.batch * sizeof(int);
  return Status::kSuccess;
}

}  // namespace kernels::beam_decoder
