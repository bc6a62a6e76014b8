// Places the arrays of the loss's workspace.
#include "ctc_loss/workspace.hpp"

#include <algorithm>

#include "common/checked_size.hpp"

namespace kernels::ctc_loss {

// Each array starts on a 256-byte boundary, as an allocation of its own would.
constexpr int64_t kAlignmentWords = 64;

Status lay_out_workspace(const Problem& problem, WorkspaceLayout* layout) {
  CheckedSize end = 0;
  const auto append = [&end](CheckedSize words) {
    const Part part{end.value(), words.value()};
    end = (end + words).rounded_up_to(kAlignmentWords);
    return part;
  };
  const std::vector<int>& lengths = problem.label_lengths;
  layout->max_states = 2 * *std::max_element(lengths.begin(), lengths.end()) + 1;
  const CheckedSize rows = CheckedSize(problem.frames) * problem.batch;
  layout->occupancy = append(rows * problem.classes);
  layout->normalisers = append(rows);
  layout->alphas = append(rows * layout->max_states);
  layout->betas = append(rows * layout->max_states);
  layout->utterances = append(CheckedSize(problem.batch) * (sizeof(Utterance) / kWordBytes));
  layout->labels = append(static_cast<int64_t>(problem.labels.size()));
  layout->words = end.value();
  return (end * kWordBytes).fits() ? Status::kSuccess : Status::kTooLarge;
}

Status workspace_size(const Problem& problem, size_t* bytes) {
  if (const Status status = validate(problem); status != Status::kSuccess) return status;
  WorkspaceLayout layout;
  const Status status = lay_out_workspace(problem, &layout);
  *bytes = static_cast<size_t>(layout.words) * kWordBytes;
  return status;
}

}  // namespace kernels::ctc_loss
