// What the steps of one run of the driver share.
#pragma once

#include "abi/targets.hpp"
#include "compiler/driver/command.hpp"
#include "compiler/driver/files.hpp"

namespace warpfuzz::driver {

struct Build {
  Command command;
  const abi::Target* target = nullptr;  // Null if the command line names none.
  Scratch scratch;
};

}  // namespace warpfuzz::driver
