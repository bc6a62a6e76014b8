// How the driver gives up: one message, which main prints before it exits with status 2.
#pragma once

#include <stdexcept>

namespace warpfuzz::driver {

inline constexpr int kExitFailure = 2;

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace warpfuzz::driver
