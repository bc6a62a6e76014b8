// Whole files on the host.
#pragma once

#include <fstream>
#include <optional>
#include <sstream>
#include <string>

namespace warpfuzz::runtime {

inline std::optional<std::string> read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

[[nodiscard]] inline bool write_file(const std::string& path, const std::string& bytes) {
  return static_cast<bool>(std::ofstream(path, std::ios::binary) << bytes << std::flush);
}

}  // namespace warpfuzz::runtime
