#include "cli/init/init.hpp"
void warpfuzz::cli::write_ci_files(const engine::Settings&) {}
