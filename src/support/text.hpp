// Small helpers for text, and for lists of words.
#pragma once

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpfuzz::inline support {

using Words = std::vector<std::string>;

void append(Words& words, const Words& more);
bool has_word(const Words& words, std::string_view word);
// As a program's argv, with its closing null pointer.
std::vector<char*> pointers_to(const Words& words);

// In double quotes, with the escapes that TOML and C++ have in common.
std::string in_quotes(std::string_view text);
// Quoted only if a shell would not take it as one word.
std::string shell_word(std::string_view text);
std::string joined(const Words& parts, std::string_view separator);
// About ten names, and how many more there are.
std::string first_few(Words names, std::string_view separator = ", ");
// The `name` of each row of a table, with commas between.
std::string listed_names(const auto& table) {
  Words names;
  for (const auto& row : table) names.emplace_back(row.name);
  return joined(names, ", ");
}
// Keeps the empty parts, but for one after a closing separator.
Words split(std::string_view text, char separator);
// Splits at any of `separators`, and leaves out the empty parts.
Words words_of(std::string_view text, std::string_view separators);
// Whether `word` is in `list`, whose words are separated by spaces.
bool is_one_of(std::string_view word, std::string_view list);
// Removes the text up to the first `separator`, and that separator, and returns the text.
std::string_view take_until(std::string_view& text, char separator);
std::string_view trimmed(std::string_view text);
// The C identifier that `text` starts with.
std::string_view leading_identifier(std::string_view text);
// Whether all of `text` matches `pattern`, in which * is any run of bytes and ? is any one. Unlike
// fnmatch, it gives brackets no meaning and does not depend on the program's locale.
bool matches_wildcards(std::string_view pattern, std::string_view text);
std::string indented(std::string_view lines, std::string_view margin);
// Such as "1 case" and "3 cases".
std::string counted(uint64_t count, std::string_view noun);
std::string fixed(double value, int decimals);
// Such as "0x1f30".
std::string hex(uint64_t value);
// The whole of `text` as a decimal number, or a hexadecimal one after "0x".
std::optional<uint64_t> parse_number(std::string_view text);
// The number that `text` starts with, or zero.
uint64_t whole_number(std::string_view text);
// Eight and sixteen hexadecimal digits of a hash of `text`. Stored files are named by them.
std::string short_hash(std::string_view text);
std::string long_hash(const std::string& text);

// The value of an environment variable, which is empty if it is not set.
std::string environment(const char* name);

// Results go to standard output; reports, notes and errors to standard error. Both are flushed, so
// that they keep their order and no forked worker repeats them.
void say(std::string_view text);
void warn(std::string_view text);

// Seconds on a steady clock.
double now();
double seconds_of(const timespec& time);

}  // namespace warpfuzz::inline support
