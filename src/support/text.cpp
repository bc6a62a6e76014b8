#include "support/text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdio>
#include <cstdlib>

#include "support/random.hpp"

namespace warpfuzz::inline support {
namespace {

void print_flushed(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

template <class... Values>
std::string formatted(const char* format, Values... values) {
  char text[64];
  std::snprintf(text, sizeof text, format, values...);
  return text;
}

}  // namespace

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

bool has_word(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

std::vector<char*> pointers_to(const Words& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (static_cast<uint8_t>(c) < ' ' || c == '\x7f') {
      result += formatted("\\u%04x", c);
      continue;
    }
    if (c == '"' || c == '\\') result += '\\';
    result += c;
  }
  return result + '"';
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("+-_=/.,:@%").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string result = "'";
  for (const char c : text) result += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return result + "'";
}

std::string joined(const Words& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

Words split(std::string_view text, char separator) {
  Words parts;
  while (!text.empty()) parts.emplace_back(take_until(text, separator));
  return parts;
}

Words words_of(std::string_view text, std::string_view separators) {
  Words words;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) words.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return words;
}

bool is_one_of(std::string_view word, std::string_view list) {
  return has_word(words_of(list, " "), word);
}

std::string_view leading_identifier(std::string_view text) {
  constexpr std::string_view kLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  return text.substr(0, text.find_first_not_of(kLetters));
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(head.size() == text.size() ? head.size() : head.size() + 1);
  return head;
}

std::optional<uint64_t> parse_number(std::string_view text) {
  const bool is_hex = text.starts_with("0x");
  if (is_hex) text.remove_prefix(2);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, is_hex ? 16 : 10);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

bool matches_wildcards(std::string_view pattern, std::string_view text) {
  size_t p = 0;
  size_t t = 0;
  // Only the latest star ever needs to take more characters.
  std::optional<size_t> after_star;
  size_t star_end = 0;
  while (t < text.size()) {
    if (p < pattern.size() && pattern[p] == '*') {
      after_star = ++p;
      star_end = t;
    } else if (p < pattern.size() && (pattern[p] == '?' || pattern[p] == text[t])) {
      ++p;
      ++t;
    } else if (after_star) {
      p = *after_star;
      t = ++star_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

std::string indented(std::string_view lines, std::string_view margin) {
  std::string result;
  for (const std::string& line : split(lines, '\n')) {
    result += (line.empty() ? "" : std::string(margin)) + line + "\n";
  }
  return result;
}

std::string first_few(Words names, std::string_view separator) {
  constexpr size_t kMostNamed = 10;
  if (names.size() > kMostNamed + 1) {
    names[kMostNamed] = "and " + std::to_string(names.size() - kMostNamed) + " more";
    names.resize(kMostNamed + 1);
  }
  return joined(names, separator);
}

std::string counted(uint64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string fixed(double value, int decimals) { return formatted("%.*f", decimals, value); }
std::string hex(uint64_t value) { return formatted("0x%lx", value); }

uint64_t whole_number(std::string_view text) {
  uint64_t value = 0;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

std::string short_hash(std::string_view text) {
  return formatted("%08x", static_cast<uint32_t>(hash_of(text)));
}

std::string long_hash(const std::string& text) {
  return short_hash(text) + short_hash(text + "\n");
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void say(std::string_view text) { print_flushed(stdout, text); }
void warn(std::string_view text) { print_flushed(stderr, text); }

double now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return seconds_of(time);
}

double seconds_of(const timespec& time) { return time.tv_sec + time.tv_nsec * 1e-9; }

}  // namespace warpfuzz::inline support
