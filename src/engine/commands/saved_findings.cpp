#include "engine/commands/saved_findings.hpp"

#include <algorithm>
#include <utility>

#include "engine/commands/shrinking.hpp"
#include "findings/options.hpp"
#include "support/files.hpp"

namespace warpfuzz::engine {
namespace {

constexpr std::string_view kHeading = "# Saved for the finding ";
constexpr std::string_view kExtension = ".case";

// A timeout catches a loop at any of its lines, so it has no location.
std::string location_hash(const Found& found) {
  return short_hash((found.is_timeout() ? "" : found.location) + " " + found.tag);
}

// A file with no heading is named after one line alone, without a kernel or a second line.
std::string line_hash(const Found& found) {
  return short_hash((found.is_timeout() ? "" : file_name_of(found.file) + ":" + found.line) + " " +
                    found.tag);
}

std::string suffix(const std::string& kind, const std::string& hash) {
  return "-" + kind + "-" + hash + std::string(kExtension);
}

// What a file says of the finding that it was saved for.
struct Mark {
  std::string kind;
  std::string hash;
  std::string fingerprint;  // Empty if the file has no heading.

  // Any edit above a fault moves its line, and an attempt to mend it changes the line's text. So
  // either of the two is enough. A file's name alone cannot tell a moved line from another one.
  bool matches(const Found& found) const {
    // An assertion may have been saved under its line alone, without its caller's.
    if (found.kind == kind && kind == "property-failure" && hash == line_hash(found)) return true;
    return found.kind == kind && (fingerprint.empty() || hash == location_hash(found) ||
                                  fingerprint == found.fingerprint);
  }
};

std::optional<Mark> mark_of(const CaseFile& file) {
  const std::string text = file.seed ? "" : read_file(file.path);
  if (const size_t start = text.find(kHeading); start != std::string::npos) {
    const size_t first = start + kHeading.size();
    const Words words = split(text.substr(first, text.find_first_of("\r\n", first) - first), ' ');
    if (words.size() == 3) return Mark{words[0], words[1], words[2]};
  }
  const size_t digits = short_hash("").size();
  const std::string name = file_name_of(file.path);
  if (name.size() < digits + kExtension.size()) return std::nullopt;
  const std::string hash = name.substr(name.size() - kExtension.size() - digits, digits);
  if (hash.find_first_not_of("0123456789abcdef") != std::string::npos) return std::nullopt;
  for (const std::string& kind : findings::kind_names()) {
    if (name.ends_with(suffix(kind, hash))) return Mark{kind, hash};
  }
  return std::nullopt;
}

// Why the case that ran is not the one in the file, if it is not. A case that was saved for its
// failure has no draws beyond that point, and one that ends early leaves its later draws unused.
std::optional<std::string> misfit_of(const CaseResult& result) {
  const bool lacks_draws =
      std::ranges::count(result.mismatches, Mismatch::kLeftOut, &Mismatch::kind) > 0;
  for (const Mismatch& each : result.mismatches) {
    if (each.kind != Mismatch::kUnused && each.line != 0) return each.text;
    if (each.kind == Mismatch::kUnused && (result.ending == Ending::kAccepted || lacks_draws))
      return in_quotes(name_of(each.key)) + " is not drawn";
  }
  if (result.ending == Ending::kDiscarded && result.suppressed == 0)
    return "it fails an assumption, or needs more memory than the target has";
  return std::nullopt;
}

std::optional<Found> own_among(const CaseResult& result, const Mark& mark) {
  const auto own = std::ranges::find_if(result.findings, [&](auto& f) { return mark.matches(f); });
  return own == result.findings.end() ? std::nullopt : std::optional(*own);
}

// A new fault may come first, and hide the old one.
std::optional<Found> own_behind_others(const Trial& trial, const CaseFile& file, const Mark& mark) {
  const bool usual = std::exchange(findings::options().keep_going, true);
  const CaseResult result = run_fresh(trial, trial.property, source_of(file));
  findings::options().keep_going = usual;
  return own_among(result, mark);
}

std::string verdict_on_failure(const SavedVerdict& verdict, const std::optional<Mark>& mark) {
  if (verdict.another) return " still fails, behind another finding: " + verdict.another->identity;
  const bool may_be_another =
      mark && mark->fingerprint.empty() && mark->hash != line_hash(*verdict.own);
  return may_be_another ? " still fails, though not at the line that it was saved for"
                        : " still fails";
}

std::string verdict_on_pass(const Trial& trial, const CaseFile& file, const CaseResult& result) {
  if (result.suppressed != 0) return " has only suppressed findings";
  if (result.not_judged) return " was not judged, so its fault may still be there";
  const std::string passes = " no longer fails on " + trial.result.arch;
  if (result.ending == Ending::kRejected)
    return passes + ", as the call is now rejected: its fault is mended only if that is the cure";
  if (!file.arch.empty() && file.arch != trial.result.arch)
    return passes + ", but was saved on " + file.arch;
  if (!absolute_path(file.path).starts_with(absolute_path(trial.settings.findings) + "/"))
    return passes + ": its fault is mended";
  return passes + ": its fault is mended; move it to " + trial.settings.corpus + "/" +
         trial.property.name + "/ to keep it as a regression test";
}

}  // namespace

std::string path_for(const Trial& trial, const Found& found) {
  // After an edit, the file of that name may hold a finding that has moved to another line.
  for (std::string hash = location_hash(found);; hash = short_hash(hash)) {
    std::string path =
        trial.settings.findings + "/" + trial.property.name + suffix(found.kind, hash);
    if (std::ranges::count(trial.result.findings, path, &FindingResult::case_path) == 0)
      return path;
  }
}

std::vector<std::string> paths_named_after(const Trial& trial, const Found& found) {
  std::vector<std::string> paths = files_under(trial.settings.findings, kExtension);
  std::erase_if(paths, [&](const std::string& path) {
    return !path.ends_with(suffix(found.kind, location_hash(found))) &&
           !path.ends_with(suffix(found.kind, line_hash(found)));
  });
  return paths;
}

std::string heading_for(const Found& found) {
  return std::string(kHeading) + found.kind + " " + location_hash(found) + " " + found.fingerprint +
         "\n";
}

bool is_saved_finding(const CaseFile& file) { return mark_of(file).has_value(); }

SavedVerdict judge_saved(const Trial& trial, const CaseFile& file, const CaseResult& result) {
  if (interrupted() || (result.findings.empty() && result.ending > Ending::kDiscarded)) return {};
  const std::optional<Mark> mark = mark_of(file);
  SavedVerdict verdict;
  if (!result.findings.empty()) {
    const Found& first = result.findings.front();
    (!mark || mark->matches(first) ? verdict.own : verdict.another) = first;
    if (verdict.another && !first.is_timeout()) verdict.own = own_behind_others(trial, file, *mark);
  }

  const auto kind = mark ? findings::finding_kind_named(mark->kind) : std::nullopt;
  const std::string meets =
      verdict.another ? "; it meets another finding: " + verdict.another->identity : "";
  std::string text;
  if (verdict.own) {
    text = verdict_on_failure(verdict, mark);
  } else if (!result.unsupported.empty()) {
    text = " was not judged, as it reaches something unsupported: " + result.unsupported;
  } else if (const std::optional<std::string> misfit = misfit_of(result)) {
    text = " no longer fits the property, so its fault may still be there: " + *misfit + meets;
  } else if (kind && !findings::options().checks(*kind)) {
    text = " was not judged, as the check for " + mark->kind + " is off" + meets;
  } else if (verdict.another) {
    text = ": its " + mark->kind + " is gone" + meets;
  } else {
    text = verdict_on_pass(trial, file, result);
  }
  verdict.text = "warpfuzz: " + file.path + text + "\n";
  return verdict;
}

}  // namespace warpfuzz::engine
