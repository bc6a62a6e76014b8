// AMD's vector arithmetic, restated as the instruction `amd`, which calls library/amd.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpfuzz::compiler::ptx {

// `words` are the mnemonic, the operands and the modifiers. Gives nothing if any is unknown.
std::optional<std::string> restate_arithmetic(const std::vector<std::string>& words,
                                              std::string_view target);

}  // namespace warpfuzz::compiler::ptx
