// Every case pays for this text, so it is written in place and kept short.
#include "engine/running/built_values.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace warpfuzz::engine {

void BuiltValues::add(std::string_view draw, std::span<const detail::Part> parts) {
  constexpr size_t kMaxBytes = 1000;  // About ten lines.
  if (text_.size() > kMaxBytes) return;
  text_.append(text_.empty() ? "\"" : "\n\"").append(draw).append("\" has ");
  for (const detail::Part& part : parts) {
    text_.append(&part == parts.data() ? "" : ", ").append(part.name).append(" (");
    for (size_t i = 0; i < std::min(part.count, detail::kShownNumbers); ++i) {
      std::array<char, 20> digits{};
      if (i > 0) text_.append(", ");
      text_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), part.numbers[i]).ptr);
    }
    text_.append(part.count > detail::kShownNumbers ? ", ...)" : ")");
  }
  if (text_.size() > kMaxBytes) text_.append("\n...");
}

}  // namespace warpfuzz::engine
