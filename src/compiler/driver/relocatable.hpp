// Relocatable device code (-rdc, -fgpu-rdc). Objects carry bitcode, which the link lowers as one
// module.
#pragma once

#include <optional>

#include "compiler/driver/build.hpp"
#include "compiler/driver/front_end.hpp"

namespace warpfuzz::driver {

// Writes `object`: the host code, with the bitcode in a section that the linker drops.
void keep_device_code(Build& build, const Source& source, const Path& bitcode,
                      const Path& host_object, const Path& object);

// Lowers the bitcode in the objects and archives `files`, but for what a device link among them has
// lowered already. Returns the object, or nothing if there is no such bitcode.
std::optional<Path> link_device_code(Build& build, const Words& files);

}  // namespace warpfuzz::driver
