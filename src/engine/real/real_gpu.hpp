// Running cases on a real GPU, in a program that was built with --device.
#pragma once

#include <string>

#include "engine/commands/settings.hpp"

namespace warpfuzz::engine {

bool runs_on_real_gpu();

// Finds the GPU, or throws. With --under, first replaces this process by the wrapper, which starts
// the program again with the same `words`. Does nothing in a program for the virtual GPU, but to
// refuse those options.
void prepare_real_gpu(const Settings& settings, const Words& words);

}  // namespace warpfuzz::engine
