#include "compiler/driver/template_keywords.hpp"

#include <regex>
#include <set>

namespace warpfuzz::driver {
namespace {

struct Place {
  Path file;
  size_t line;
  size_t column;
  std::string name;  // Of the template. Empty if clang took its brackets for comparisons.
};

// An error inside a macro has a place in each macro on the way to it.
std::vector<Place> places_in(const std::string& messages) {
  static const std::regex kMessage(R"((.+?):(\d+):(\d+): (error|note): (.*))");
  static const std::regex kNamed(
      R"((?:use 'template' keyword to treat|missing 'template' keyword prior to [a-z ]+) '(\w+).*)");
  static const std::regex kUnnamed(
      "reference to (overloaded function could not be resolved|non-static member function must).*");
  // Matching recurses once for each character, and a message that quotes a type can be huge.
  constexpr size_t kLongestStart = 1024;
  std::vector<Place> places;
  std::string name;
  bool is_wanted = false;
  for (std::string line : split(messages, "\n")) {
    line.resize(std::min(line.size(), kLongestStart));
    std::smatch parts, named;
    if (!std::regex_match(line, parts, kMessage)) continue;
    const std::string text = parts[5];
    if (parts[4] == "error") {
      is_wanted = std::regex_match(text, named, kNamed) || std::regex_match(text, kUnnamed);
      name = named.empty() ? "" : named[1].str();
    } else if (!text.starts_with("expanded from macro")) {
      continue;
    }
    if (is_wanted) places.push_back({parts[1].str(), stoul(parts[2]), stoul(parts[3]), name});
  }
  return places;
}

// The names before a `<` and after `::`, `.` or `->`, from the place up to the call's parenthesis.
// The keyword does no harm before one that did not need it.
void find_names(const std::string& text, const Place& place, std::set<size_t>& offsets) {
  size_t start = 0;
  for (size_t line = 1; line < place.line; ++line) start = text.find('\n', start) + 1;
  start += place.column - 1;
  for (size_t at = std::max<size_t>(start, 2); at < text.size() && text[at] != ';'; ++at) {
    if (text[at] == '(' && text[at - 1] == '>') break;
    const std::string_view before(&text[at - 2], 2);
    if (before != "::" && before != "->" && before[1] != '.') continue;
    const std::string_view name = leading_identifier(std::string_view(text).substr(at));
    if (name.empty() || text[at + name.size()] != '<') continue;
    if (place.name.empty() || name == place.name) offsets.insert(at);
  }
}

}  // namespace

bool TemplateKeywords::add(const std::string& messages) {
  std::map<Path, std::vector<Place>> by_file;
  for (const Place& place : places_in(messages)) {
    if (is_file(place.file)) by_file[std::filesystem::canonical(place.file)].push_back(place);
  }
  bool added = false;
  for (const auto& [file, places] : by_file) {
    std::string text = read_file(copies_.contains(file) ? copies_[file] : file);
    std::set<size_t> offsets;
    for (const Place& place : places) find_names(text, place, offsets);
    if (offsets.empty()) continue;
    for (auto at = offsets.rbegin(); at != offsets.rend(); ++at) text.insert(*at, "template ");
    write_file(copies_[file] = scratch_.fresh("copy"), text);
    added = true;
  }
  return added;
}

Words TemplateKeywords::flags() const {
  Words words;
  for (const auto& [file, copy] : copies_) {
    append(words, {"-Xclang", "-remap-file", "-Xclang", file.string() + ";" + copy.string()});
  }
  return words;
}

}  // namespace warpfuzz::driver
