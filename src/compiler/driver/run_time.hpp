// The front end for hiprtc, where a program waits for each compile.
#pragma once

#include "compiler/driver/build.hpp"
#include "compiler/driver/front_end.hpp"

namespace warpfuzz::driver {

// Like emit_device_ir, with HIP's headers included from a precompiled copy. Writes the symbol of
// each of the source's name expressions to `names`, one a line.
void emit_run_time_ir(Build& build, const Source& source, const Path& bitcode, const Path& names);

}  // namespace warpfuzz::driver
