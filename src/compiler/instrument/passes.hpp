// The passes that add checks and coverage. They only insert calls of library/checks/, which are
// inlined after the kernel has been split.
#pragma once

#include "compiler/program.hpp"

namespace warpfuzz::compiler {

void add_coverage(Program& program);
// Sends every access through the checks and follows unwritten values to their uses.
void add_checks(Program& program);

}  // namespace warpfuzz::compiler
