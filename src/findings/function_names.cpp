#include "findings/function_names.hpp"

#include <cctype>

namespace warpfuzz::inline findings {
namespace {

constexpr std::string_view kAnonymous = "(anonymous namespace)::";

// The last parenthesis that closes is that of the parameters, unless a name follows it.
std::string_view without_parameters(std::string_view function) {
  const size_t close = function.rfind(')');
  if (close == std::string_view::npos || function.find_first_of(":>", close) != function.npos)
    return function;
  int depth = 0;
  for (size_t i = close + 1; i-- > 0;) {
    depth += function[i] == ')' ? 1 : function[i] == '(' ? -1 : 0;
    if (depth == 0) return function.substr(0, i);
  }
  return function;
}

// As the rest of "Type::f() const::'lambda'()" does after the parameters of f.
bool starts_with_qualifiers(std::string_view rest) {
  for (const std::string_view word : {" const", " volatile", " &&", " &"}) {
    if (rest.starts_with(word)) rest.remove_prefix(word.size());
  }
  return rest.starts_with("::");
}

// Leaves out the return type, and the arguments of templates that lie within `levels` others.
std::string abridged_name(std::string_view name, int levels) {
  std::string text;
  int depth = 0;
  int parentheses = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    parentheses += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (c == '>' && parentheses == 0 && depth > 0) --depth;
    if (depth <= levels) text += c;
    if (c == '<' && parentheses == 0 && depth++ == levels) text += "...";
    if (c == ' ' && depth == 0 && parentheses == 0 && !text.ends_with("operator ") &&
        !starts_with_qualifiers(name.substr(i))) {
      text.clear();
    }
  }
  return text;
}

}  // namespace

std::string qualified_name(std::string_view function) {
  std::string name;
  int depth = 0;
  for (size_t i = 0; i < function.size(); ++i) {
    const char c = function[i];
    const bool is_operator =
        (name == "operator" || name.ends_with(":operator")) && std::isalnum(c) == 0 && c != '_';
    if (depth == 0 && function.substr(i).starts_with(kAnonymous)) {
      i += kAnonymous.size() - 1;
    } else if (depth == 0 && (c == '(' || is_operator)) {
      break;
    } else if (c == '<' || c == '>') {
      depth += c == '<' ? 1 : -1;
    } else if (depth == 0 && c == ' ') {
      name.clear();  // That was the return type.
    } else if (depth == 0) {
      name += c;
    }
  }
  return name;
}

std::string instance_name(std::string_view function, size_t longest) {
  std::string name(without_parameters(function));
  for (size_t at = 0; (at = name.find(kAnonymous, at)) != name.npos;) {
    name.erase(at, kAnonymous.size());
  }
  constexpr int kDeepest = 8;  // Nobody reads a name that nests templates further.
  for (int levels = kDeepest; levels > 0; --levels) {
    std::string text = abridged_name(name, levels);
    if (text.size() <= longest) return text;
  }
  return qualified_name(function);
}

}  // namespace warpfuzz::inline findings
