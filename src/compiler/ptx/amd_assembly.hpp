// The simple kinds of AMD inline assembly, restated as PTX so that one translator serves both.
#pragma once

#include <string_view>
#include <vector>

#include "compiler/ptx/parser.hpp"

namespace warpfuzz::compiler::ptx {

// A line that has no counterpart becomes a Malformed statement.
std::vector<Statement> parse_amd_assembly(std::string_view text, std::string_view target);

}  // namespace warpfuzz::compiler::ptx
