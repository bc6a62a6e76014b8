// The declarations of a source, read from the text of clang's -ast-dump.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpfuzz::cli {

struct Node {
  std::string kind;   // As clang names it, such as "FunctionDecl".
  std::string name;   // Empty if it has none.
  std::string type;   // As written. For a template argument, its value.
  std::string words;  // The rest of its line, with a space either side of each word.
  // Only for nodes whose name stands in the subject, the file that is being drafted for.
  uint32_t line = 0;
  uint32_t last_line = 0;
  std::vector<Node> children;

  bool says(const std::string& word) const {
    return words.find(" " + word + " ") != std::string::npos;
  }
  // The first child of that kind, or null.
  const Node* child(const std::string& of_kind) const;
};

// Statements are left out: the body of a function is one childless "CompoundStmt".
Node read_syntax_tree(const std::string& dump_path, const std::string& subject);

}  // namespace warpfuzz::cli
