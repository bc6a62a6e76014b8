// Writes the abi::Module that describes the compiled code, and the constructor that registers it.
#pragma once

#include "compiler/program.hpp"

namespace warpfuzz::compiler {

void emit_descriptor(Program& program);

}  // namespace warpfuzz::compiler
