// Small helpers for the text of messages.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpfuzz::engine {

// In double quotes, with the escapes that TOML and C++ have in common.
std::string in_quotes(std::string_view text);
// Quoted only if a shell would not take it as one word.
std::string shell_word(std::string_view text);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);
std::vector<std::string> split(std::string_view text, char separator);
std::string indented(std::string_view lines, std::string_view margin);
// Such as "1 case" and "3 cases".
std::string counted(uint64_t count, std::string_view noun);
std::string fixed(double value, int decimals);
// The number that `text` starts with, or zero.
uint64_t whole_number(std::string_view text);
// Eight hexadecimal digits of a hash of `text`.
std::string short_hash(std::string_view text);

// Results go to standard output; reports, notes and errors to standard error. Both are flushed, so
// that they keep their order and no forked worker repeats them.
void say(std::string_view text);
void warn(std::string_view text);

// Seconds on a steady clock.
double now();

}  // namespace warpfuzz::engine
