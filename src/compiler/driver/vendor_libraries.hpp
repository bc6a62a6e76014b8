// The vendors' libraries, which need a real GPU and so are never linked.
#pragma once

#include <string>
#include <string_view>

#include "compiler/driver/command.hpp"

namespace warpfuzz::driver {

// Whether to leave out the library called `name`, as in -lNAME. `file` is where it was found, or
// empty.
bool is_vendor_library(const Command& command, std::string_view name, const Path& file);

// Assembly that defines each vendor function which the linker's `messages` call undefined, so that
// a call to it ends the run as unsupported. Empty if there is none.
std::string unsupported_functions(std::string_view messages);

}  // namespace warpfuzz::driver
