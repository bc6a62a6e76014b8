#include "compiler/ptx/scanner.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>

namespace warpfuzz::compiler::ptx {
namespace {

// Far more than anyone nests by hand, and little enough for any stack.
constexpr int kMaxDepth = 64;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$';
}
char lower(char c) { return static_cast<char>(std::tolower(static_cast<unsigned char>(c))); }

size_t end_of_word(std::string_view text, size_t from) {
  while (from < text.size() && is_word(text[from])) ++from;
  return from;
}

// The letter of a prefix such as 0x, or zero.
char prefix_of(std::string_view text) {
  return text.size() > 2 && text[0] == '0' && !is_digit(text[1]) ? lower(text[1]) : '\0';
}

uint64_t number_of(std::string_view digits, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || end != digits.end()) throw SyntaxError{"a bad number"};
  return value;
}

uint64_t divide(uint64_t a, uint64_t b) {
  if (b == 0) throw SyntaxError{"a division by zero"};
  return b == ~uint64_t{0} ? -a : static_cast<int64_t>(a) / static_cast<int64_t>(b);
}

struct Operator {
  std::string_view token;
  int precedence;
  uint64_t (*apply)(uint64_t, uint64_t);
};
constexpr std::array<Operator, 9> kOperators{{
    {"|", 1, [](uint64_t a, uint64_t b) { return a | b; }},
    {"^", 2, [](uint64_t a, uint64_t b) { return a ^ b; }},
    {"&", 3, [](uint64_t a, uint64_t b) { return a & b; }},
    {"<<", 4, [](uint64_t a, uint64_t b) { return a << (b & 63); }},
    {">>", 4,
     [](uint64_t a, uint64_t b) -> uint64_t { return static_cast<int64_t>(a) >> (b & 63); }},
    {"+", 5, [](uint64_t a, uint64_t b) { return a + b; }},
    {"-", 5, [](uint64_t a, uint64_t b) { return a - b; }},
    {"*", 6, [](uint64_t a, uint64_t b) { return a * b; }},
    {"/", 6, divide},
}};

}  // namespace

std::string_view Scanner::rest() {
  const auto skip_past = [&](std::string_view ending) {
    const size_t found = rest_.find(ending, 2);
    rest_.remove_prefix(found == rest_.npos ? rest_.size() : found + ending.size());
  };
  while (!rest_.empty()) {
    if (std::isspace(static_cast<unsigned char>(rest_[0])) != 0) {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("//")) {
      skip_past("\n");
    } else if (rest_.starts_with("/*")) {
      skip_past("*/");
    } else {
      break;
    }
  }
  return rest_;
}

bool Scanner::at_name() {
  return !at_end() && (rest_[0] == '%' || (is_word(rest_[0]) && !is_digit(rest_[0])));
}

bool Scanner::accept(std::string_view token) {
  if (!at(token)) return false;
  rest_.remove_prefix(token.size());
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!accept(token)) throw SyntaxError{"expected '" + std::string(token) + "'"};
}

void Scanner::skip_statement() {
  while (!at_end() && !accept(";")) rest_.remove_prefix(1);
}

std::string Scanner::take(size_t size) {
  std::string taken(rest_.substr(0, size));
  rest_.remove_prefix(size);
  return taken;
}

std::string Scanner::name() {
  if (!at_name()) throw SyntaxError{"expected a name"};
  return take(end_of_word(rest_, 1));
}

std::string Scanner::modifier() {
  size_t size = end_of_word(rest_, 0);
  if (size == 0) throw SyntaxError{"expected a word after '.'"};
  while (rest_.substr(size).starts_with("::")) size = end_of_word(rest_, size + 2);
  return take(size);
}

Operand Scanner::constant() {
  Scanner ahead = *this;
  const bool negative = ahead.accept("-");
  const std::string_view text = ahead.rest();
  const size_t word = end_of_word(text, 0);
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  Operand result{.kind = Operand::Kind::kDouble};
  if (const char prefix = prefix_of(text); prefix == 'f' || prefix == 'd') {
    if (word != (prefix == 'f' ? 10 : 18)) throw SyntaxError{"a bad number"};
    if (prefix == 'f') result.kind = Operand::Kind::kFloat;
    result.bits = number_of(text.substr(2, word - 2), 16);
    rest_ = text.substr(word);
  } else if (digits < text.size() &&
             (text[digits] == '.' || (digits > 0 && lower(text[digits]) == 'e'))) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc()) throw SyntaxError{"a bad number"};
    result.bits = std::bit_cast<uint64_t>(value);
    rest_ = text.substr(end - text.begin());
  } else {
    return {.kind = Operand::Kind::kInteger, .bits = expression()};
  }
  if (negative) result.bits ^= uint64_t{1} << (result.kind == Operand::Kind::kFloat ? 31 : 63);
  return result;
}

uint64_t Scanner::binary(int lowest_precedence, int depth) {
  uint64_t value = unary(depth);
  for (;;) {
    const auto* found = std::ranges::find_if(kOperators, [&](const Operator& candidate) {
      return candidate.precedence >= lowest_precedence && accept(candidate.token);
    });
    if (found == kOperators.end()) return value;
    value = found->apply(value, binary(found->precedence + 1, depth));
  }
}

uint64_t Scanner::unary(int depth) {
  if (depth > kMaxDepth) throw SyntaxError{"an expression that is nested too deeply"};
  if (accept("+")) return unary(depth + 1);
  if (accept("-")) return -unary(depth + 1);
  if (accept("~")) return ~unary(depth + 1);
  if (!accept("(")) return integer();
  const uint64_t value = binary(0, depth + 1);
  expect(")");
  return value;
}

uint64_t Scanner::integer() {
  if (at_end() || !is_digit(rest_[0])) throw SyntaxError{"expected an operand"};
  const std::string word = take(end_of_word(rest_, 0));
  std::string_view digits = word;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  if (prefix_of(digits) == 'x') return number_of(digits.substr(2), 16);
  if (prefix_of(digits) == 'b') return number_of(digits.substr(2), 2);
  return number_of(digits, digits[0] == '0' ? 8 : 10);
}

}  // namespace warpfuzz::compiler::ptx
