// A fault that one case in 2^96 meets. Only the kernel knows the way to it.
#include <hip/hip_runtime.h>

#include <warpfuzz/warpfuzz.hpp>

namespace wf = warpfuzz;

__global__ void open_lock(int first, int second, int third, int* dials) {
  if (first == 271828182) {
    dials[0] = 1;
    if (second == -314159265) {
      dials[1] = 1;
      if (third == 161803398) dials[2] = 1;
    }
  }
}

WARPFUZZ_PROPERTY(lock_stays_in_bounds, c) {
  const int first = c.draw("first", wf::integers<int>());
  const int second = c.draw("second", wf::integers<int>());
  const int third = c.draw("third", wf::integers<int>());
  open_lock<<<1, 1>>>(first, second, third, c.scratch<int>("dials", 2).data());
}
