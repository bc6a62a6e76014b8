// Finds what a build needs: LLVM's programs, the vendors' headers and warpfuzz's own parts.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/driver/files.hpp"

namespace warpfuzz::driver {

// The folder above the running program's: a build tree or an installation.
Path installation_root();
// A file under that folder. Throws if it is not there.
Path installed_file(const Path& relative);

// Such as "clang++" or "ld.lld". The second throws if it is not installed.
Path llvm_tool_path(std::string_view name);
Path llvm_tool(std::string_view name);

struct Toolkit {
  Path root;  // The headers are in root/include.
  int major = 0;
  int minor = 0;
};

// A toolkit, or else a message that says where it was looked for and how to get it.
struct ToolkitSearch {
  std::optional<Toolkit> toolkit;
  std::string problem;
};

// `chosen` is the value of --rocm-path or --cuda-path, or empty.
ToolkitSearch find_hip(const Path& chosen);
ToolkitSearch find_cuda(const Path& chosen);

}  // namespace warpfuzz::driver
