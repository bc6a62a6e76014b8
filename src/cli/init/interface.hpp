// What a source offers its callers: its functions, and the types of their parameters.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/init/syntax_tree.hpp"

namespace warpfuzz::cli {

struct Function {
  const Node* node;
  const Node* as_template;  // Null for an ordinary function.
  std::string scope;        // Its namespaces, as in "a::b". Empty at the top.
  std::string text;         // Its lines of the source.
  std::set<std::string> mentions;
  bool is_kernel;
  bool is_method;
};

struct TypeInfo {
  enum Kind : uint8_t { kUnknown, kVoid, kBool, kInteger, kReal, kEnum, kStruct, kStream, kDim3 };
  Kind kind = kUnknown;  // Of the type itself, or of what it points to.
  std::string name;      // The same, without qualifiers.
  int pointers = 0;
  bool is_const = false;
  int bits = 0;                      // An integer's, less its sign.
  const Node* definition = nullptr;  // An enumeration's or a struct's.
};

// The identifiers in a piece of source, and "<<<" if it has that.
std::set<std::string> words_in(const std::string& text);

using TypeAliases = std::map<std::string, std::string>;

class Interface {
 public:
  // `tree` must outlive it.
  Interface(const Node& tree, const std::string& source_text);

  // Both in the order of the source. An entry point is a host function that may launch a kernel; if
  // the source has no kernel, also any that takes a pointer.
  std::vector<const Function*> entry_points() const;
  std::vector<const Function*> kernels() const;
  // Whether the function names the kernel, or a function that does.
  bool reaches(const Function& function, const Function& kernel) const;
  // The instances of a function template that the source or its headers make.
  std::vector<const Node*> instances_of(const Function& function) const;
  // `bound` gives the types of template parameters.
  TypeInfo type_of(std::string spelling, const TypeAliases& bound) const;

 private:
  void add_children(const Node& parent, const std::string& scope, bool in_class);
  void add_function(const Node& node, const Node* as_template, const std::string& scope,
                    bool in_class);
  // The function's own mentions, and those of every function that it may call.
  std::set<std::string> mentions_below(const Function& function) const;

  std::vector<std::string> lines_;
  std::vector<Function> functions_;
  std::multimap<std::string, const Node*> templates_;
  std::map<std::string, const Node*> definitions_;
  TypeAliases aliases_;
};

}  // namespace warpfuzz::cli
