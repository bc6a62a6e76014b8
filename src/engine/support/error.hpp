// Bad input. A command prints it as "error: MESSAGE" and exits with status 2.
#pragma once

#include <stdexcept>

namespace warpfuzz::engine {

inline constexpr int kExitClean = 0;
inline constexpr int kExitFinding = 1;
inline constexpr int kExitUsage = 2;

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace warpfuzz::engine
