// Picks the one target of a build from the architectures on its command line.
#pragma once

#include <string>
#include <vector>

#include "abi/targets.hpp"
#include "compiler/driver/command.hpp"

namespace warpfuzz::driver {

struct TargetChoice {
  const abi::Target* target = nullptr;  // Null if the command line leaves it open.
  std::string note;                     // For the user, if they do not get just what they named.
};

// The first architecture that is a target wins. Throws if there is none and none can stand in.
TargetChoice choose_target(const std::vector<Architecture>& architectures);

}  // namespace warpfuzz::driver
