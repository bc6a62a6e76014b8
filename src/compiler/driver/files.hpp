// Whole files, and a folder for the intermediate ones.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace warpfuzz::driver {

using Path = std::filesystem::path;

std::string read_file(const Path& path);
void write_file(const Path& path, std::string_view bytes);
// False for a folder, and for a path that cannot be looked at.
bool is_file(const Path& path);

// A temporary folder that goes away with its contents.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  // A path in the folder that ends in `name` and has not been handed out before.
  Path fresh(std::string_view name);

 private:
  Path folder_;
  int count_ = 0;
};

}  // namespace warpfuzz::driver
