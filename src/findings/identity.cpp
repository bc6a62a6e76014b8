#include "findings/identity.hpp"

#include <algorithm>
#include <tuple>

#include "findings/format.hpp"
#include "findings/function_names.hpp"
#include "findings/places.hpp"
#include "support/files.hpp"

namespace warpfuzz::inline findings {
namespace {

bool is_race(FindingKind kind) {
  return kind == FindingKind::kSharedRace || kind == FindingKind::kGlobalRace ||
         kind == FindingKind::kStreamRace;
}

// Columns and template arguments are left out of every comparison, so that the operands of one
// statement, and the instances of a template, count as one fault.
bool is_in_same_function(const Frame& a, const Frame& b) {
  return a.file == b.file && qualified_name(a.function) == qualified_name(b.function);
}

// Which side is met first depends on the schedule and on the data, so they are put in order.
std::vector<Frame> sides_of(const Finding& finding) {
  std::vector<Frame> sides{place_of(finding)};
  const auto other = std::ranges::find_if(finding.notes, &Note::is_cause);
  if (other == finding.notes.end() || other->stack.empty()) return sides;
  sides.push_back(place_in(other->stack));
  std::ranges::sort(sides, {}, [](const Frame& side) { return std::tie(side.file, side.line); });
  return sides;
}

// These often lie in a helper that only says what its caller got wrong: an assertion, or a wrapper
// around a call that the runtime refuses.
bool depends_on_caller(const Finding& finding) {
  switch (finding.kind) {
    case FindingKind::kDeviceAssert: return true;
    case FindingKind::kHostCrash:
    case FindingKind::kPropertyFailure: return finding.is_abort;
    case FindingKind::kHang:
    case FindingKind::kUnwrittenOutput: return false;
    default: return finding.kernel.function.empty() && finding.origin.empty();
  }
}

std::vector<Frame> lines_of(const Finding& finding) {
  if (!finding.limit.empty()) return {};
  if (is_race(finding.kind)) return sides_of(finding);
  if (finding.kind == FindingKind::kBarrierDivergence) return {sides_of(finding).front()};
  std::vector<Frame> lines{filing_place_of(finding)};
  if (depends_on_caller(finding)) {
    if (const std::optional<Frame> caller = caller_in(finding.stack)) lines.push_back(*caller);
  }
  return lines;
}

std::string file_and_line(const Frame& frame) {
  if (frame.file.empty()) return frame.function;
  return frame.line == 0 ? frame.file : frame.file + ":" + std::to_string(frame.line);
}

std::string name_and_line(const Frame& frame) { return file_name_of(file_and_line(frame)); }

std::string describe(const Finding& finding, std::string (*describe_line)(const Frame&)) {
  const Location location = location_of(finding);
  std::string text;
  for (const Frame& line : location.lines) {
    if (is_race(finding.kind) && text == describe_line(line)) break;
    if (!text.empty()) text += is_race(finding.kind) ? " and " : " from ";
    text += describe_line(line);
  }
  text += location.limit;
  if (!location.kernel.function.empty()) text += " in " + location.kernel.function;
  if (location.kernel.line != 0) text += " (" + describe_line(location.kernel) + ")";
  return text;
}

std::string with_kind_and_tag(const Finding& finding, const std::string& location) {
  std::string text(name_of(finding.kind));
  if (!location.empty()) text += " " + location;
  if (!finding.tag.empty()) text += " [" + finding.tag + "]";
  std::ranges::replace(text, '\n', ' ');
  return text;
}

}  // namespace

Frame filing_place_of(const Finding& finding) {
  return place_in(finding.origin.empty() ? finding.stack : finding.origin);
}

Location location_of(const Finding& finding) {
  Location location{lines_of(finding), {}, finding.limit};
  const std::vector<Frame>& lines = location.lines;
  // A race between two lines of one function is mended there, whichever kernel calls it.
  if (is_race(finding.kind) && lines.front().line != lines.back().line &&
      is_in_same_function(lines.front(), lines.back())) {
    return location;
  }
  const Frame kernel = place_in({finding.kernel});
  const auto is_in_kernel = [&](const Frame& line) { return is_in_same_function(line, kernel); };
  if (std::ranges::none_of(lines, is_in_kernel)) location.kernel = kernel;
  location.kernel.function = qualified_name(kernel.function);
  return location;
}

std::string identity_of(const Finding& finding) {
  return with_kind_and_tag(finding, describe(finding, file_and_line));
}

std::string portable_location_of(const Finding& finding) {
  return describe(finding, name_and_line);
}

std::string fingerprint_of(const Finding& finding) {
  return with_kind_and_tag(finding, describe(finding, [](const Frame& frame) {
                             std::string text = source_line(frame);
                             std::erase_if(text, [](unsigned char c) { return c <= ' '; });
                             if (text.empty()) return name_and_line(frame);
                             return qualified_name(frame.function) + " " + text;
                           }));
}

std::vector<std::string> likely_causes_of(const Finding& finding) {
  if (finding.kernel.function.empty()) return {};
  std::string line = std::string(name_of(finding.kind)) + " " + finding.limit;
  // A launch that breaks a limit has no line of device code, but may have a shared launcher's.
  for (const Frame& each : finding.limit.empty() ? lines_of(finding) : Stack{place_of(finding)}) {
    line += " " + file_and_line(each);
  }
  std::vector<std::string> causes{line + " " + finding.tag};
  const auto note = std::ranges::find_if(finding.notes, [](auto& n) { return !n.buffer.empty(); });
  if (note != finding.notes.end()) {
    causes.push_back(qualified_name(finding.kernel.function) + " " + file_and_line(finding.kernel) +
                     " " + note->buffer);
  }
  return causes;
}

}  // namespace warpfuzz::inline findings
