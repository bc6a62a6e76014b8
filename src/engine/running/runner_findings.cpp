// The runner's part in reporting: tags, known findings, the property's own verdicts.
#include <algorithm>
#include <array>
#include <cassert>
#include <utility>

#include "engine/cases/case_file.hpp"
#include "engine/running/crashes.hpp"
#include "engine/running/runner.hpp"
#include "findings/host_stack.hpp"
#include "findings/identity.hpp"
#include "findings/options.hpp"
#include "findings/reporter.hpp"
#include "support/files.hpp"

namespace warpfuzz::engine {
namespace {

using findings::Finding;
using findings::FindingKind;

// A timeout catches a loop at any of its lines, so all timeouts count as one.
std::string identity_in_run(const Finding& finding) {
  if (finding.kind != FindingKind::kHang || !finding.headline.starts_with(kTimeoutHeadline)) {
    return findings::identity_of(finding);
  }
  return findings::identity_of({.kind = finding.kind, .tag = finding.tag}) +
         std::string(kTimeoutMark);
}

// Whether a finding is a fault of its own after those of the `earlier` kinds. One fault shows as
// several findings of its family, and any fault can lead to the kinds that are in none.
bool is_independent(FindingKind kind, uint32_t earlier) {
  using enum FindingKind;
  constexpr std::array kFamilies{bit_of(kDeviceBufferOverflow) | bit_of(kSharedBufferOverflow) |
                                     bit_of(kLocalBufferOverflow) | bit_of(kUseAfterFree) |
                                     bit_of(kInvalidPointer) | bit_of(kIndexOverflow),
                                 bit_of(kMisalignedAccess),
                                 bit_of(kOverlappingCopy),
                                 bit_of(kSharedRace) | bit_of(kGlobalRace),
                                 bit_of(kStreamRace),
                                 bit_of(kBarrierDivergence) | bit_of(kInvalidLaneMask)};
  // What a case does after these, no program would.
  if ((earlier & (bit_of(kHostCrash) | bit_of(kHang) | bit_of(kDeviceAssert))) != 0) return false;
  // An index that wraps within its buffer lands on another thread's element.
  if ((earlier & bit_of(kIndexOverflow)) != 0) earlier |= bit_of(kGlobalRace);
  return std::ranges::any_of(kFamilies, [&](uint32_t family) {
    return (family & bit_of(kind)) != 0 && (family & earlier) == 0;
  });
}

// The line comes from the macro, since compilers merge calls that do not return.
findings::Stack stack_at(Place place) {
  findings::Stack stack =
      findings::options().symbolize ? findings::current_host_stack() : findings::Stack{};
  if (stack.empty()) stack.emplace_back();
  findings::Frame& top = stack.front();
  const bool same_file = top.line != 0 && file_name_of(top.file) == file_name_of(place.file);
  if (!same_file || top.line != place.line) top.column = 0;
  top.file = exists(place.file) ? absolute_path(place.file) : place.file;
  top.line = place.line;
  return stack;
}

// The case file has the rest.
std::string abridged(const std::string& draws) {
  constexpr size_t kMaxLines = 40, kMaxColumns = 400;
  std::vector<std::string> lines = split(draws, '\n');
  if (lines.size() > kMaxLines) lines.resize(kMaxLines), lines.emplace_back("...");
  for (std::string& line : lines) {
    if (line.size() > kMaxColumns) line = line.substr(0, kMaxColumns) + "...";
  }
  return joined(lines, "\n");
}

}  // namespace

Found describe_finding(const Finding& finding) {
  const findings::Frame place = findings::filing_place_of(finding);
  const std::string kind(findings::name_of(finding.kind));
  std::string addresses = kind + " " + finding.tag;
  for (const findings::Frame& frame : finding.stack) addresses += " " + std::to_string(frame.pc);
  std::vector<std::string> causes = findings::likely_causes_of(finding);
  for (std::string& cause : causes) cause = short_hash(cause);
  return {identity_in_run(finding),
          kind,
          place.file,
          std::to_string(place.line),
          place.function,
          finding.tag,
          finding.headline,
          findings::suppression_for(finding),
          findings::format_report(finding),
          addresses,
          findings::portable_location_of(finding),
          short_hash(findings::fingerprint_of(finding)),
          joined(causes, " ")};
}

bool Found::shares_cause_with(const Found& other) const {
  return std::ranges::any_of(words_of(causes, " "), [&](const std::string& cause) {
    return other.causes.find(cause) != std::string::npos;
  });
}

bool Runner::is_known(const Finding& finding) const {
  return options_.known != nullptr && options_.known->contains(identity_in_run(finding));
}

// Every case pays for this text, so it is written in place and kept short.
constexpr size_t kMaxShownBytes = 1000;  // About ten lines.

void Runner::add_shown_value(std::string_view draw, std::string_view value, bool once) {
  std::string& text = built_values_;
  const size_t start = text.size();
  if (start > kMaxShownBytes) return;
  text.append(text.empty() ? "\"" : "\n\"").append(draw).append("\" is ");
  text.append(value.substr(0, kMaxShownBytes));
  if (once && text.find(std::string_view(text).substr(start + 1)) < start) text.resize(start);
  if (text.size() > kMaxShownBytes) text.append("\n...");
}

void Runner::add_built_value(std::string_view draw, std::span<const detail::Part> parts) {
  std::string& text = built_values_;
  if (text.size() > kMaxShownBytes) return;
  text.append(text.empty() ? "\"" : "\n\"").append(draw).append("\" has ");
  for (const detail::Part& part : parts) {
    text.append(&part == parts.data() ? "" : ", ").append(part.name).append(" (");
    for (size_t i = 0; i < std::min(part.count, detail::kShownNumbers); ++i)
      text.append(i > 0 ? ", " : "").append(std::to_string(part.numbers[i]));
    text.append(part.count > detail::kShownNumbers ? ", ...)" : ")");
  }
  if (text.size() > kMaxShownBytes) text.append("\n...");
}

// keep_going is set anew for each finding. With it, findings::report returns from one that does not
// count. Without it, that function publishes a finding even if this process has had it before.
void Runner::annotate(Finding& finding) {
  finding.tag = tag_;
  const bool known = is_known(finding);
  if (known && !is_decided()) {
    journal_.ending = Ending::kKnownFinding;
    journal_.went_on_after_finding |= !in_verdict_;
  }
  const bool follows_known = journal_.ending == Ending::kKnownFinding;
  is_behind_known_ = follows_known && !known && is_independent(finding.kind, kinds_passed_over_);
  if (follows_known && !is_behind_known_) kinds_passed_over_ |= bit_of(finding.kind);
  findings::options().keep_going = keep_going_ || (is_decided() && !is_behind_known_);
}

void Runner::pass_over(const Finding& finding) {
  const std::string identity = findings::identity_of(finding);
  const uint64_t bit = uint64_t{1} << hash_of(identity) % 64;
  if (std::exchange(journal_.suppressed, journal_.suppressed | bit) != 0) return;
  first_suppressed_ = identity;
  if (!untraced_) ++journal_.tally.suppressed;  // A traced case runs twice.
}

void Runner::publish(const Finding& finding) {
  if (is_behind_known_) {
    chooser_.ignore_kinds(kinds_passed_over_);
  } else if (is_decided() && !(keep_going_ && journal_.ending == Ending::kFinding)) {
    return;
  }
  journal_.ending = Ending::kFinding;
  Finding full = finding;
  if (full.stack.empty()) full.stack = stack_at(property_->place);
  for (const std::string& note : notes_) full.notes.push_back({note});
  if (journal_.suppressed != 0)
    full.notes.push_back(
        {"This may follow from a suppressed finding earlier in the case: " + first_suppressed_});
  if (journal_.sampled)
    full.notes.push_back({"A launch of this case was sampled; replay --full runs it whole."});
  if (!built_values_.empty()) full.notes.push_back({built_values_});
  if (is_worker()) {
    const ChoiceSpan choices = journal_.record.span();
    assert(choices[0].key == schedule_key());
    const std::string schedule =
        choices[0].value == 0 ? "" : ", schedule " + std::to_string(choices[0].value);
    full.notes.push_back({"In this case of " + property_->name + " on " +
                          std::string(gpu_.target().name) + schedule + ":\n" +
                          indented(abridged(format_draws(choices)), "    ")});
  } else {
    full.notes.push_back({"In this case:\n" + indented(case_text(), "    ")});
  }
  const Found found = describe_finding(full);
  if (!is_worker()) {
    std::fflush(stdout);
    warn(found.report);
    journal_.running = keep_going_;  // Lets the exit that follows pass.
    return;
  }

  std::vector<std::string_view> fields;
  fields.reserve(kFoundFields.size());
  for (const auto field : kFoundFields) fields.emplace_back(found.*field);
  journal_.findings.append(fields);
  // A verdict leaves nothing half done, so the process can run more cases.
  findings::options().keep_going = true;
  if (!keep_going_ && !in_verdict_) retire();
}

void Runner::publish_error(const std::string& text) {
  if (journal_.ending == Ending::kKnownFinding) retire();
  journal_.error.append({text});
  journal_.ending = Ending::kError;
  retire();
}

void Runner::report_verdict(FindingKind kind, Place place, std::string headline, uint64_t address,
                            detail::NonFinite cause) {
  if (is_decided() && !keep_going_) end_case(journal_.ending);
  Finding finding{kind, address, std::move(headline), stack_at(place)};
  if (kind == FindingKind::kUnwrittenOutput && finding.stack.front().function.empty()) {
    finding.stack.front().function = property_->name + "_property";
  }
  report_verdict(std::move(finding), cause);
}

void Runner::report_verdict(Finding finding, detail::NonFinite cause) {
  if (is_decided() && !keep_going_) end_case(journal_.ending);
  gpu_.settle();  // A fault of a kernel explains more than the check that it fails.
  finding.tag = tag_;
  if (untraced_) {
    if (cause.found)
      std::ranges::move(gpu_.origin_of_non_finite(cause.element),
                        std::back_inserter(finding.notes));
  } else if (cause.found && !is_decided() && !is_known(finding) && findings::options().symbolize &&
             gpu_.has_code() && gpu_.trace_non_finite(true)) {
    untraced_ = std::move(finding);
    end_case(Ending::kAccepted);
  }
  in_verdict_ = true;
  findings::report(std::move(finding));
  in_verdict_ = false;
  if (is_decided() && !keep_going_) end_case(journal_.ending);
}

// A case that passes the second time has still failed.
void Runner::run_traced(const Source& source) {
  run_once(source);
  gpu_.trace_non_finite(false);
  Finding first = *std::exchange(untraced_, std::nullopt);
  if (journal_.ending == Ending::kFinding) return;
  journal_.ending = Ending::kAccepted;
  is_over_ = false;
  tag_ = first.tag;
  in_verdict_ = true;
  findings::report(std::move(first));
  in_verdict_ = false;
}

void Runner::check_outputs() {
  for (DeviceBuffer& buffer : buffers_.device_buffers()) {
    if (buffer.expected.empty()) continue;
    const Place place = buffer.expected.front().place;
    check_written(buffer, 0, buffer.count);
    const auto difference = buffer.to_compare ? buffers_.first_difference(buffer) : std::nullopt;
    if (difference) report_verdict(FindingKind::kPropertyFailure, place, *difference, 0);
  }
}

void Runner::check_written(DeviceBuffer& buffer, size_t first, size_t end) {
  const std::optional<Unwritten> gap = buffers_.first_unwritten(buffer, first, end);
  if (!gap) return;
  buffer.expected.clear();  // If the finding is suppressed, once is enough.
  report_verdict(FindingKind::kUnwrittenOutput, gap->place,
                 "Element " + std::to_string(gap->index) + " of the " +
                     std::to_string(buffer.count) + " in the output " + in_quotes(buffer.name) +
                     " was not written",
                 reinterpret_cast<uintptr_t>(buffer.at(gap->index)));
}

}  // namespace warpfuzz::engine
