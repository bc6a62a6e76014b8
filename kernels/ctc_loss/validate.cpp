// Which problems the loss takes.
#include <algorithm>
#include <numeric>

#include "common/strides.hpp"
#include "ctc_loss/ctc_loss.hpp"
#include "ctc_loss/workspace.hpp"

namespace kernels::ctc_loss {
namespace {

bool all_within(const std::vector<int>& values, int low, int high) {
  return std::all_of(values.begin(), values.end(), [=](int v) { return low <= v && v <= high; });
}

bool has_legal_shape(const Problem& problem) {
  return problem.frames >= 1 && problem.batch >= 1 && problem.batch <= kMaxBatch &&
         problem.blank >= 0 && problem.blank < problem.classes;
}

bool has_legal_lengths(const Problem& problem) {
  const size_t batch = problem.batch;
  return problem.input_lengths.size() == batch && problem.label_lengths.size() == batch &&
         all_within(problem.input_lengths, 0, problem.frames) &&
         all_within(problem.label_lengths, 0, kMaxLabelLength);
}

bool has_legal_labels(const Problem& problem) {
  const std::vector<int>& lengths = problem.label_lengths;
  const std::vector<int>& labels = problem.labels;
  return std::accumulate(lengths.begin(), lengths.end(), size_t{0}) == labels.size() &&
         all_within(labels, 0, problem.classes - 1) &&
         std::find(labels.begin(), labels.end(), problem.blank) == labels.end();
}

Status check_strides(const Problem& problem, const Strides& strides, bool written) {
  const std::array<Axis, 3> axes{
      {{problem.frames, strides[0]}, {problem.batch, strides[1]}, {problem.classes, strides[2]}}};
  const Status status = check_bounds(axes, 0, problem.type == DataType::kHalf ? 2 : 4);
  if (status != Status::kSuccess) return status;
  return !written || is_nested(axes) ? Status::kSuccess : Status::kInvalidArgument;
}

}  // namespace

Status validate(const Problem& problem) {
  if (!has_legal_shape(problem) || !has_legal_lengths(problem) || !has_legal_labels(problem)) {
    return Status::kInvalidArgument;
  }
  Status status = check_strides(problem, problem.input_strides, false);
  if (status == Status::kSuccess) status = check_strides(problem, problem.gradient_strides, true);
  WorkspaceLayout layout;
  return status == Status::kSuccess ? lay_out_workspace(problem, &layout) : status;
}

}  // namespace kernels::ctc_loss
