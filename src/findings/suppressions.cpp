// Reads suppressions, matches them against findings, and writes the one for a finding.
#include "findings/suppressions.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "findings/function_names.hpp"
#include "findings/identity.hpp"
#include "findings/sites.hpp"
#include "support/files.hpp"

namespace warpfuzz::inline findings {
namespace {

using Rule = Suppressions::Rule;

struct Field {
  std::string_view prefix;
  std::string Rule::* pattern;
};
constexpr std::array kFields{Field{"file:", &Rule::file},         Field{"line:", &Rule::file},
                             Field{"function:", &Rule::function}, Field{"kernel:", &Rule::kernel},
                             Field{"limit:", &Rule::limit},       Field{"tag:", &Rule::tag}};

const Field* field_at(std::string_view text) {
  for (const Field& field : kFields) {
    if (!text.starts_with(field.prefix)) continue;
    // No field starts within `function:void kernel::run<1>()` or `line:my kernel:12`.
    const std::string_view rest = text.substr(field.prefix.size());
    const bool is_name = field.pattern == &Rule::kernel || field.pattern == &Rule::limit;
    if (!is_name || rest.find_first_of(":0123456789") != 0) return &field;
  }
  return nullptr;
}

// Paths and signatures hold spaces, so a pattern runs to the next field. A tag is any text, so it
// runs to the end of the line.
size_t pattern_length(const Field& field, std::string_view text) {
  if (field.pattern == &Rule::tag) return text.size();
  size_t end = 0;
  while ((end = text.find_first_of(" \t", end)) != std::string_view::npos) {
    if (field_at(text.substr(++end)) != nullptr) return end;
  }
  return text.size();
}

std::optional<std::string> parse_rule(std::string_view text, Rule& rule) {
  const std::string_view kind = text.substr(0, text.find_first_of(" \t:"));
  rule.kind = finding_kind_named(kind);
  if (!rule.kind && kind != "*") {
    return in_quotes(kind) +
           " is not a kind of finding\n  the kinds are: " + joined(kind_names(), ", ") +
           ", or * for any";
  }
  text = trimmed(text.substr(kind.size()));
  do {
    const Field* field = field_at(text);
    if (field == nullptr) {
      return "expected file:PATH, line:PATH:NUMBER, function:NAME, kernel:NAME, limit:LIMIT or "
             "tag:TAG after " +
             in_quotes(kind);
    }
    text.remove_prefix(field->prefix.size());
    const size_t length = pattern_length(*field, text);
    std::string_view pattern = trimmed(text.substr(0, length));
    text.remove_prefix(length);
    std::string* stored = &(rule.*field->pattern);
    if (field->prefix == "line:") {
      uint64_t& line = rule.line == 0 ? rule.line : rule.other_line;
      if (&line == &rule.other_line) stored = &rule.other_file;
      const size_t colon = pattern.rfind(':');
      line = parse_number(pattern.substr(colon + 1)).value_or(0);
      if (colon == std::string_view::npos || line == 0) {
        return "expected PATH:NUMBER after line:, not " + in_quotes(pattern);
      }
      pattern = pattern.substr(0, colon);
    }
    if (pattern.empty()) return "nothing follows " + std::string(field->prefix);
    if (!stored->empty()) {
      return "a suppression has line: twice at most, and any other field once; use two "
             "suppressions";
    }
    *stored = pattern;
  } while (!text.empty());
  rule.file = normalized_path(rule.file);
  rule.other_file = normalized_path(rule.other_file);
  return std::nullopt;
}

// A pattern may leave out leading folders, or leading namespaces.
bool matches_tail(const std::string& pattern, const char* separator, const std::string& text) {
  return matches_wildcards(pattern, text) ||
         matches_wildcards(std::string("*") + separator + pattern, text);
}

// Version 0.1 showed some names mangled, so a file may have one.
bool matches_function(const std::string& pattern, const std::string& function) {
  return matches_wildcards(pattern, function) || demangle(pattern) == function ||
         matches_tail(pattern, "::", qualified_name(function));
}

bool matches_frame(const Rule& rule, const Frame& frame) {
  if (rule.line != 0 && rule.line != frame.line) return false;
  if (!rule.file.empty() && !matches_tail(rule.file, "/", normalized_path(frame.file)))
    return false;
  return rule.function.empty() || matches_function(rule.function, frame.function);
}

bool matches_frames(const Rule& rule, const Finding& finding) {
  std::vector<const Frame*> frames;
  for (const Frame& frame : finding.stack) frames.push_back(&frame);
  for (const Note& note : finding.notes) {
    if (!note.is_cause) continue;
    for (const Frame& frame : note.stack) frames.push_back(&frame);
  }
  const Rule other{.file = rule.other_file, .line = rule.other_line};
  return std::ranges::any_of(frames, [&](const Frame* frame) {
    const auto is_other = [&](const Frame* f) { return f != frame && matches_frame(other, *f); };
    return matches_frame(rule, *frame) &&
           (other.line == 0 || std::ranges::any_of(frames, is_other));
  });
}

bool matches_finding(const Rule& rule, const Finding& finding) {
  const auto allows = [](const std::string& pattern, const std::string& text, auto matches) {
    return pattern.empty() || (!text.empty() && matches(pattern, text));
  };
  if ((rule.kind && *rule.kind != finding.kind) ||
      !allows(rule.tag, finding.tag, matches_wildcards) ||
      !allows(rule.limit, finding.limit, matches_wildcards) ||
      !allows(rule.kernel, finding.kernel.function, matches_function)) {
    return false;
  }
  const bool is_anywhere = rule.file.empty() || (rule.file == "*" && rule.line == 0);
  return (is_anywhere && rule.function.empty()) || matches_frames(rule, finding);
}

// Replaces what a line of the file cannot hold, or would trim, by the wildcard for one character.
std::string as_pattern(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == '*'; }, '?');
  if (text.starts_with(' ')) text.front() = '?';
  if (text.ends_with(' ')) text.back() = '?';
  return text;
}

}  // namespace

std::optional<std::string> Suppressions::load(const std::string& path) {
  if (const auto text = try_read_file(path)) return parse(*text, path);
  const std::string cause = std::strerror(errno);
  return "cannot read the suppressions file \"" + path + "\": " + cause;
}

std::optional<std::string> Suppressions::parse(std::string_view text, const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = trimmed(take_until(text, '\n'));
    if (line.empty() || line.starts_with('#')) continue;
    Rule rule;
    if (const auto error = parse_rule(line, rule)) {
      return path + ":" + std::to_string(number) + ": " + *error;
    }
    rules_.push_back(std::move(rule));
  }
  return std::nullopt;
}

bool Suppressions::match(const Finding& finding) const {
  return std::ranges::any_of(rules_, [&](const Rule& r) { return matches_finding(r, finding); });
}

std::string suppression_for(const Finding& finding) {
  std::string text(name_of(finding.kind));
  const Location location = location_of(finding);
  for (const Frame& place : location.lines) {
    const std::string file = as_pattern(relative_path(place.file));
    if (place.line != 0) {
      text += " line:" + file + ":" + std::to_string(place.line);
      continue;
    }
    if (&place != &location.lines.front()) break;
    if (!place.function.empty()) {
      text += " function:" + as_pattern(place.function);
    } else if (!file.empty() || finding.tag.empty()) {
      text += " file:" + (file.empty() ? "*" : file);
    }
    break;
  }
  if (!location.kernel.function.empty()) text += " kernel:" + as_pattern(location.kernel.function);
  if (!location.limit.empty()) text += " limit:" + as_pattern(location.limit);
  if (!finding.tag.empty()) text += " tag:" + as_pattern(finding.tag);
  return text;
}

}  // namespace warpfuzz::inline findings
