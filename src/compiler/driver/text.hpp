// Lists of command-line words, and the few things done with them.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace warpfuzz::driver {

using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

// Splits at any of `separators` and leaves out empty pieces.
inline Words split(std::string_view text, std::string_view separators) {
  Words pieces;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

inline std::string join(const Words& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) {
    if (&word != words.data()) text += separator;
    text += word;
  }
  return text;
}

// Whether `word` is in `list`, whose words are separated by spaces.
inline bool is_one_of(std::string_view word, std::string_view list) {
  const Words words = split(list, " ");
  return std::ranges::find(words, word) != words.end();
}

// The C identifier that `text` starts with.
inline std::string_view leading_identifier(std::string_view text) {
  constexpr std::string_view kLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  return text.substr(0, text.find_first_not_of(kLetters));
}

}  // namespace warpfuzz::driver
