// `warpfuzz init`: drafts properties for a source, or writes the files for continuous fuzzing.
#pragma once

#include <string>

#include "engine/commands/settings.hpp"

namespace warpfuzz::cli {

// It never replaces a file.
void init(const std::string& invoked_as, engine::Settings settings);

// ci_files.cpp
void write_ci_files(const engine::Settings& settings);

}  // namespace warpfuzz::cli
