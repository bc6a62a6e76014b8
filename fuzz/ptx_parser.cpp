// Fuzzes the parser of inline assembly: no text crashes it, and what it prints parses the same.
#include <cstdio>
#include <cstdlib>

#include "compiler/ptx/amd_assembly.hpp"
#include "compiler/ptx/parser.hpp"

namespace ptx = warpfuzz::compiler::ptx;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  ptx::parse_amd_assembly(text, "gfx90a");
  for (const ptx::Statement& statement : ptx::parse(text)) {
    if (std::holds_alternative<ptx::Malformed>(statement)) continue;
    const std::string printed = ptx::print(statement);
    const std::vector<ptx::Statement> again = ptx::parse(printed);
    if (again.size() != 1 || again[0].index() != statement.index() ||
        ptx::print(again[0]) != printed) {
      std::fprintf(stderr, "this does not parse back to itself: %s\n", printed.c_str());
      std::abort();
    }
  }
  return 0;
}
