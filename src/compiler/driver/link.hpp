// Makes programs, shared libraries and archives from the objects of a command.
#pragma once

#include "compiler/driver/build.hpp"

namespace warpfuzz::driver {

// For all three, the command's sources have been compiled and replaced by their objects.
void link_program(Build& build);
void link_device_only(Build& build);
void make_archive(const Build& build);

}  // namespace warpfuzz::driver
