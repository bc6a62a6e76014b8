// The tokens of PTX: names, numbers and constant expressions.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "compiler/ptx/parser.hpp"

namespace warpfuzz::compiler::ptx {

// Thrown inside the parser, which turns it into a Malformed statement.
struct SyntaxError {
  std::string reason;
};

// Every function first skips white space and comments.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::string_view rest();
  bool at_end() { return rest().empty(); }
  bool at(std::string_view token) { return rest().starts_with(token); }
  bool at_name();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  // Goes past the next semicolon, or to the end.
  void skip_statement();

  std::string name();
  // What follows a dot, such as 16x8, L2::128B or shared::cta.
  std::string modifier();
  // A floating-point literal or an integer expression.
  Operand constant();
  uint64_t expression() { return binary(0, 0); }

 private:
  std::string take(size_t size);
  uint64_t binary(int lowest_precedence, int depth);
  uint64_t unary(int depth);
  uint64_t integer();

  std::string_view rest_;
};

}  // namespace warpfuzz::compiler::ptx
