// The device's clocks. They count readings and not time, so that a run can be repeated.
#include "abi/services.hpp"

uint64_t __wf_service_clock() {
  // Large enough that a loop which waits for a second's cycles ends well within the step budget,
  // and small enough that the 32-bit clock takes a million readings to wrap.
  constexpr uint64_t kTicksPerReading = 4096;
  static thread_local uint64_t ticks = 0;
  return ticks += kTicksPerReading;
}
