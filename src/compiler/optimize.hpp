// Inlines the checks and optimises the result, spending compile time where the code is small or
// hot.
#pragma once

#include "compiler/backend.hpp"
#include "compiler/program.hpp"

namespace warpfuzz::compiler {

void optimize(Program& program, Backend& backend);
// The part of that which costs next to nothing.
void inline_tiny_checks(llvm::Function& function);

}  // namespace warpfuzz::compiler
