// Hashes source positions into one table of counters.
#include "device/module_coverage.hpp"

#include <algorithm>
#include <array>

#include "support/libfuzzer.hpp"
#include "support/random.hpp"

namespace warpfuzz::device {
namespace {

// libFuzzer scans the table after every case. This many keep that under a microsecond, and leave
// few collisions among the positions of the kernels that one property compiles.
constexpr size_t kSharedCounters = 1 << 14;
// Device code sets a counter to the first. The second keeps it for the report of unreached lines.
constexpr uint8_t kReached = 1, kReachedEarlier = 2;

std::array<uint8_t, kSharedCounters>& shared_counters() {
  static std::array<uint8_t, kSharedCounters> counters{};
  [[maybe_unused]] static const bool registered = (register_counters(counters), true);
  return counters;
}

// Function names are left out, because a template's holds the shape.
size_t hash_of_position(const abi::Module& module, uint32_t site) {
  size_t hash = 0;
  for (; site != 0; site = module.sites[site].caller) {
    const abi::Site& place = module.sites[site];
    hash = mix(hash ^ hash_of(module.strings + place.file));
    hash = mix(hash ^ (uint64_t{place.line} << 32 | place.column));
  }
  return hash;
}

}  // namespace

ModuleCoverage::ModuleCoverage(const abi::Module& module) : module_(&module) {
  // Without libFuzzer the counters are for line coverage, and stay where they are.
  if (!has_libfuzzer()) return;
  for (const abi::CoveredSite& covered : module.covered_sites) {
    shared_counters_.push_back(hash_of_position(module, covered.site) % kSharedCounters);
  }
}

void ModuleCoverage::collect() const {
  if (shared_counters_.empty()) return;
  for (size_t i = 0; i < shared_counters_.size(); ++i) {
    if (module_->counters[module_->covered_sites[i].counter] == kReached)
      shared_counters()[shared_counters_[i]] = 1;
  }
  std::ranges::replace(module_->counters, kReached, kReachedEarlier);
}

}  // namespace warpfuzz::device
