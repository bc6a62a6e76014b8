// What the commands share about one property's trial.
#include "engine/commands/trial.hpp"

#include <algorithm>

#include "engine/support/files.hpp"

namespace warpfuzz::engine {

WorkerOptions Trial::search_options() const {
  // Long enough for a sampled launch, and short enough to lose little when sampling cannot help.
  constexpr double kLargeCaseSeconds = 3;
  return {.runner = {.known = &known},
          .drops_repeats = true,
          .timeout = settings.timeout,
          .large_timeout = kLargeCaseSeconds};
}

bool Trial::should_stop() const {
  // Each further case that hangs would cost the whole time limit again.
  const auto timed_out = [](const FindingResult& each) { return each.found.is_timeout(); };
  return interrupted() ||
         result.findings.size() + others_findings.size() >= settings.max_findings ||
         std::ranges::any_of(result.findings, timed_out) ||
         std::ranges::any_of(others_findings, &Found::is_timeout);
}

std::string Trial::replay_command(const std::string& path) const {
  std::string command = settings.replay_command + " --case " + shell_word(path);
  if (!settings.suppressions.empty())
    command += " --suppressions " + shell_word(settings.suppressions);
  const char* options = std::getenv("WARPFUZZ_OPTIONS");
  return options != nullptr && *options != '\0'
             ? "WARPFUZZ_OPTIONS=" + shell_word(options) + " " + command
             : command;
}

void require_no_error(const CaseResult& result) {
  if (result.ending == Ending::kError) throw StoppedByError{result.error};
}

void require_acceptance(Trial& trial) {
  const Tally& tally = trial.result.tally;
  if (tally.cases() == 0 || tally[Ending::kAccepted] > 0 || !trial.known.empty() || interrupted()) {
    return;
  }
  const Place place = trial.property.place;
  const device::Finding finding{
      device::FindingKind::kPropertyFailure,
      0,
      trial.property.name + " accepted none of its " + counted(tally.cases(), "case") +
          ", so it tested nothing: " + std::to_string(tally[Ending::kRejected]) +
          " were rejected, " + std::to_string(tally[Ending::kDiscarded]) + " discarded and " +
          std::to_string(tally[Ending::kTooLarge]) + " too large",
      {{0, trial.property.name + "_property", absolute_path(place.file), place.line}}};
  const Found found = describe_finding(finding);
  if (!claim_finding(trial, found)) return;
  warn(found.report);
  trial.result.findings.push_back({found});
}

}  // namespace warpfuzz::engine
