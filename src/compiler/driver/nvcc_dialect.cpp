#include "compiler/driver/nvcc_dialect.hpp"

#include <cctype>
#include <regex>

namespace warpfuzz::driver {
namespace {

// The text that goes before each of these offsets in a file.
using Insertions = std::map<size_t, std::string>;

struct Place {
  Path file;
  size_t line;
  size_t column;
  std::string name;  // Of the template or member. Empty if clang took its brackets for comparisons.
  void (*mend)(const std::string& text, const Place& place, Insertions& insertions);
};

size_t offset_of(const std::string& text, const Place& place) {
  size_t start = 0;
  for (size_t line = 1; line < place.line; ++line) start = text.find('\n', start) + 1;
  return start + place.column - 1;
}

// Doubles the `%` that the place follows, and those of the other registers in its string literal.
// One before a digit or a bracket, with or without a letter between, starts an operand. A macro may
// supply the register's name, as in `"%" #name`.
void find_registers(const std::string& text, const Place& place, Insertions& insertions) {
  static const std::regex kUpToPlace(R"(%(\w*|"[\s\\]*#?\s*))");
  constexpr size_t kLongest = 200;  // Far more than lies between a sign and its name.
  const size_t start = offset_of(text, place);
  const size_t sign = text.rfind('%', start - 1);
  if (sign == text.npos || start - sign > kLongest ||
      !std::regex_match(text.substr(sign, start - sign), kUpToPlace)) {
    return;
  }
  const auto is_letter = [&](size_t at) { return std::isalpha(text[at] & 0xff) != 0; };
  const auto is_operand = [&](size_t at) {
    return std::isdigit(text[at] & 0xff) || text[at] == '[';
  };
  for (size_t at = sign; at + 2 < text.size() && text[at] != '"' && text[at] != '\n'; ++at) {
    if (text[at] != '%') continue;
    if (text[at + 1] == '%') {
      ++at;
    } else if (at == sign ? text[at - 1] != '%'
                          : text[at + 1] == '_' || (is_letter(at + 1) && !is_operand(at + 2))) {
      insertions[at] = "%";
    }
  }
}

// The names before a `<` and after `::`, `.` or `->`, from the place up to the call's parenthesis.
// The keyword does no harm before one that did not need it.
void find_names(const std::string& text, const Place& place, Insertions& insertions) {
  const size_t start = offset_of(text, place);
  for (size_t at = std::max<size_t>(start, 2); at < text.size() && text[at] != ';'; ++at) {
    if (text[at] == '(' && text[at - 1] == '>') break;
    const std::string_view before(&text[at - 2], 2);
    if (before != "::" && before != "->" && before[1] != '.') continue;
    const std::string_view name = leading_identifier(std::string_view(text).substr(at));
    if (name.empty() || text[at + name.size()] != '<') continue;
    if (place.name.empty() || name == place.name) insertions[at] = "template ";
  }
}

// Of the places on the way through macros, only one has the qualified name itself.
void find_type(const std::string& text, const Place& place, Insertions& insertions) {
  const size_t start = offset_of(text, place);
  const size_t end = start + leading_identifier(std::string_view(text).substr(start)).size();
  if (text.compare(end, 2, "::") == 0 || text[end] == '<') insertions[start] = "typename ";
}

// nvcc looks for an unqualified name in a dependent base class too.
void find_member(const std::string& text, const Place& place, Insertions& insertions) {
  const size_t start = offset_of(text, place);
  if (leading_identifier(std::string_view(text).substr(start)) == place.name)
    insertions[start] = "this->";
}

// nvcc compiles what its preprocessor wrote, so a macro can expand to `#pragma unroll`. The
// operator takes the directive's place, which becomes a comment.
void find_pragmas(const std::string& text, const Place& place, Insertions& insertions) {
  static const std::regex kDefinition(
      R"(#[ \t]*define[ \t]+\w+[ \t]+(#pragma (unroll[ \t\w()]*))(//|\r?\n|$))");
  if (text.compare(offset_of(text, place), 7, "#pragma") != 0) return;
  for (std::sregex_iterator each(text.begin(), text.end(), kDefinition), end; each != end; ++each)
    insertions[each->position(1)] = "_Pragma(\"" + each->str(2) + "\") // ";
}

// nvcc runs no constructor of a __shared__ variable, and only warns. The declaration becomes that
// of a member, whose bytes a plain variable holds, and the name becomes a reference to it.
void find_shared_object(const std::string& text, const Place& place, Insertions& insertions) {
  constexpr std::string_view kKeyword = "__shared__";
  const size_t start = offset_of(text, place);
  const size_t keyword = text.rfind(kKeyword, start);
  const size_t end = text.find(';', start);
  const std::string name(leading_identifier(std::string_view(text).substr(start)));
  if (keyword == text.npos || end == text.npos || text.find(';', keyword) != end || name.empty() ||
      text.find_first_of("={(", start) < end)
    return;
  const std::string type = "__shared_at_" + std::to_string(keyword);
  insertions[keyword + kKeyword.size()] = " struct " + type + " { struct Members {";
  if (insertions.contains(end + 1)) return;
  const std::string members = "typename " + type + "::Members";
  std::string& after = insertions[end + 1];
  after = " }; alignas(Members) char bytes[sizeof(Members)]; } " + name + "_storage;";
  const std::string object = " = ((" + members + "*)&" + name + "_storage)->";
  // In a template, clang names only the first variable of a declaration.
  for (const std::string& declarator : words_of(text.substr(start, end - start), ",")) {
    const std::string_view own = leading_identifier(trimmed(declarator));
    after.append(" auto& ").append(own).append(object).append(own).append(";");
  }
  // A lambda that captures by value would copy what the reference names, if it could.
  if (text.find("[=", end) != text.npos) {
    after += " static_assert(!__is_constructible(" + members + ", const " + members +
             "&), \"a __shared__ variable with a constructor, before a [=]\");";
  }
}

// nvcc lets a deduction guide be for one side only, as some in libcu++ 3.2 are. A guide makes no
// code, so it may as well be for both.
void find_guide(const std::string& text, const Place& place, Insertions& insertions) {
  const size_t start = offset_of(text, place);
  constexpr std::string_view kBoth = "__host__ __device__ ";
  if (text.find("->", start) < text.find_first_of(";{", start) &&
      !std::string_view(text).substr(0, start).ends_with(kBoth))
    insertions[start] = kBoth;
}

// An error inside a macro has a place in each macro on the way to it.
std::vector<Place> places_in(const std::string& messages) {
  static const std::regex kMessage(R"((.+?):(\d+):(\d+): (error|note): (.*))");
  static const std::regex kNamed(
      R"((?:use 'template' keyword to treat|missing 'template' keyword prior to [a-z ]+) '(\w+).*)");
  static const std::regex kOfBase(R"(explicit qualification required to use member '(\w+).*)");
  static const std::regex kUnnamed(
      "reference to (overloaded function could not be resolved|non-static member function must).*");
  // Matching recurses once for each character, and a message that quotes a type can be huge.
  constexpr size_t kLongestStart = 1024;
  std::vector<Place> places;
  std::string name;
  decltype(Place::mend) mend = nullptr;
  for (std::string line : words_of(messages, "\n")) {
    line.resize(std::min(line.size(), kLongestStart));
    std::smatch parts, named;
    if (!std::regex_match(line, parts, kMessage)) continue;
    const std::string text = parts[5];
    if (parts[4] == "error") {
      mend = nullptr;
      if (std::regex_match(text, named, kNamed) || std::regex_match(text, kUnnamed))
        mend = find_names;
      if (mend == nullptr && std::regex_match(text, named, kOfBase)) mend = find_member;
      if (text == "expected expression") mend = find_pragmas;
      if (text.starts_with("missing 'typename' prior to dependent type")) mend = find_type;
      if (text.starts_with("invalid % escape in inline assembly")) mend = find_registers;
      if (text.starts_with("initialization is not supported for __shared__"))
        mend = find_shared_object;
      if (text.starts_with("in CUDA/HIP, deduction guides may only be")) mend = find_guide;
      name = named.empty() ? "" : named[1].str();
    } else if (!text.starts_with("expanded from macro")) {
      continue;
    }
    if (mend != nullptr)
      places.push_back({parts[1].str(), stoul(parts[2]), stoul(parts[3]), name, mend});
  }
  return places;
}

}  // namespace

bool NvccDialect::add(const std::string& messages) {
  std::map<Path, std::vector<Place>> by_file;
  for (const Place& place : places_in(messages)) {
    if (is_file(place.file)) by_file[std::filesystem::canonical(place.file)].push_back(place);
  }
  bool added = false;
  for (const auto& [file, places] : by_file) {
    std::string text = read_file(copies_.contains(file) ? copies_[file] : file);
    Insertions insertions;
    for (const Place& place : places) place.mend(text, place, insertions);
    if (insertions.empty()) continue;
    for (auto each = insertions.rbegin(); each != insertions.rend(); ++each)
      text.insert(each->first, each->second);
    write_file(copies_[file] = scratch_.fresh("copy"), text);
    added = true;
  }
  return added;
}

Words NvccDialect::flags() const {
  Words words;
  for (const auto& [file, copy] : copies_) {
    append(words, {"-Xclang", "-remap-file", "-Xclang", file.string() + ";" + copy.string()});
  }
  return words;
}

}  // namespace warpfuzz::driver
