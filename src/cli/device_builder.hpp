// From the FILES of a command line to a program that runs their properties on a real GPU.
#pragma once

#include <string>

#include "engine/commands/settings.hpp"

namespace warpfuzz::cli {

// Returns the program's path. `case_arch` is the target that the cases name, if they do.
std::string build_for_device(const engine::Settings& settings, const std::string& case_arch);

// Puts the program, the libraries of warpfuzz that it needs, and the cases into the folder of
// --emit.
void emit_program(const engine::Settings& settings, const std::string& program);

}  // namespace warpfuzz::cli
