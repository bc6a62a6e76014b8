// The twin of a program is the same properties built for a target with the other number of lanes.
// A case gets the twin's result by replaying itself there, as far as the same call.
#pragma once

#include <cstdint>
#include <string>

namespace warpfuzz::engine {

// A program that holds this symbol needs a twin.
inline constexpr char kTwinSymbol[] = "result_of_twin";

struct TwinSettings {
  std::string program;  // Empty if there is none.
  std::string folder;   // For the files that pass between the two.
  // In the twin: where the result goes, and how many earlier calls it must let pass.
  std::string result_path;
  uint64_t calls_to_skip = 0;
};
TwinSettings& twin_settings();

}  // namespace warpfuzz::engine
