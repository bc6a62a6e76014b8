// From the FILES of a command line to a program of properties.
#pragma once

#include <optional>
#include <string>

#include "cli/process.hpp"

namespace warpfuzz::cli {

// The compiler has said why.
struct BuildFailed {};

// Throws unless the files exist, and are either one built program or things to build.
void check_files(const engine::Settings& settings);
bool is_built_program(const engine::Settings& settings);
// Whether the sources can be built for this target, as far as their names and -x tell.
bool suits_sources(const engine::Settings& settings, const std::string& arch);

// Returns the program's path. An empty `arch` leaves the target to warpfuzz-cc. One build serves
// every command but `cover`.
std::string build_program(const engine::Settings& settings, const std::string& arch);

}  // namespace warpfuzz::cli
