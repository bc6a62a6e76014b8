// Coverage of modules that are loaded at run time. A library may compile one for every shape, so
// libFuzzer is shown the source positions that were reached, not each module's own counters.
#pragma once

#include <cstdint>
#include <vector>

#include "abi/module.hpp"

namespace warpfuzz::device {

class ModuleCoverage {
 public:
  explicit ModuleCoverage(const abi::Module& module);
  // Adds what the module has reached since the last call to the counters that all modules share.
  void collect() const;

 private:
  const abi::Module* module_;
  std::vector<uint32_t> shared_counters_;  // For each of the module's covered sites.
};

}  // namespace warpfuzz::device
