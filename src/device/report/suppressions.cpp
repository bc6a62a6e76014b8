// Reads suppressions, matches them against findings, and writes the one for a finding.
#include "device/report/suppressions.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>
#include <fstream>
#include <iterator>

#include "device/report/text.hpp"

namespace warpfuzz::device {
namespace {

using Rule = Suppressions::Rule;

struct Field {
  std::string_view prefix;
  std::string Rule::* pattern;
};
constexpr std::array kFields{Field{"file:", &Rule::file}, Field{"line:", &Rule::file},
                             Field{"function:", &Rule::function}, Field{"tag:", &Rule::tag}};

const Field* field_at(std::string_view text) {
  for (const Field& field : kFields) {
    if (text.starts_with(field.prefix)) return &field;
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

std::string kind_names() {
  std::string names;
  for (unsigned kind = 0; kind < kFindingKindCount; ++kind) {
    names += std::string(name_of(static_cast<FindingKind>(kind))) + ", ";
  }
  return names + "or * for any";
}

std::optional<std::string> parse_rule(std::string_view text, Rule& rule) {
  const std::string_view kind = text.substr(0, text.find_first_of(" \t:"));
  rule.kind = finding_kind_named(kind);
  if (!rule.kind && kind != "*") {
    return quoted(kind) + " is not a kind of finding\n  the kinds are: " + kind_names();
  }
  text = trimmed(text.substr(kind.size()));
  do {
    const Field* field = field_at(text);
    if (field == nullptr) {
      return "expected file:PATH, line:PATH:NUMBER, function:NAME or tag:TAG after " + quoted(kind);
    }
    text.remove_prefix(field->prefix.size());
    const size_t length = pattern_length(*field, text);
    std::string_view pattern = trimmed(text.substr(0, length));
    text.remove_prefix(length);
    if (field->prefix == "line:") {
      const size_t colon = pattern.rfind(':');
      rule.line = parse_number(pattern.substr(colon + 1)).value_or(0);
      if (colon == std::string_view::npos || rule.line == 0) {
        return "expected PATH:NUMBER after line:, not " + quoted(pattern);
      }
      pattern = pattern.substr(0, colon);
    }
    if (pattern.empty()) return "nothing follows " + std::string(field->prefix);
    if (!(rule.*field->pattern).empty()) {
      return "a suppression names one file, one function and one tag at most; use two lines";
    }
    rule.*field->pattern = pattern;
  } while (!text.empty());
  rule.file = normalized_path(rule.file);
  return std::nullopt;
}

// A pattern may leave out leading folders, or leading namespaces.
bool matches_tail(const std::string& pattern, const char* separator, const std::string& text) {
  return matches_wildcards(pattern, text) ||
         matches_wildcards(std::string("*") + separator + pattern, text);
}

bool matches_frame(const Rule& rule, const Frame& frame) {
  if (rule.line != 0 && rule.line != frame.line) return false;
  if (!rule.file.empty() && !matches_tail(rule.file, "/", normalized_path(frame.file)))
    return false;
  return rule.function.empty() || matches_wildcards(rule.function, frame.function) ||
         matches_tail(rule.function, "::", qualified_name(frame.function));
}

bool matches_finding(const Rule& rule, const Finding& finding) {
  if (rule.kind && *rule.kind != finding.kind) return false;
  if (!rule.tag.empty() && (finding.tag.empty() || !matches_wildcards(rule.tag, finding.tag))) {
    return false;
  }
  if ((rule.file.empty() || (rule.file == "*" && rule.line == 0)) && rule.function.empty())
    return true;
  const auto matches_stack = [&](const Stack& stack) {
    return std::ranges::any_of(stack, [&](const Frame& f) { return matches_frame(rule, f); });
  };
  return matches_stack(finding.stack) || std::ranges::any_of(finding.notes, [&](const Note& note) {
           return note.is_cause && matches_stack(note.stack);
         });
}

// So that a baseline still matches in another checkout.
std::string relative_to_working_folder(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  if (getcwd(buffer.data(), buffer.size()) == nullptr) return path;
  const std::string folder = std::string(buffer.data()) + "/";
  return path.starts_with(folder) ? path.substr(folder.size()) : path;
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
  struct stat status{};
  const bool is_folder = stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
  std::ifstream file(path);
  if (!file || is_folder) {
    return "cannot read the suppressions file " + quoted(path) + ": " +
           std::strerror(is_folder ? EISDIR : errno);
  }
  return parse(std::string(std::istreambuf_iterator<char>(file), {}), path);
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
  const Frame place = filing_place_of(finding);
  const std::string file = as_pattern(relative_to_working_folder(place.file));
  if (place.line != 0) {
    text += " line:" + file + ":" + std::to_string(place.line);
  } else if (!place.function.empty()) {
    text += " function:" + as_pattern(place.function);
  } else if (!file.empty() || finding.tag.empty()) {
    text += " file:" + (file.empty() ? "*" : file);
  }
  if (!finding.tag.empty()) text += " tag:" + as_pattern(finding.tag);
  return text;
}

}  // namespace warpfuzz::device
