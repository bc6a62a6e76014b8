// Device code with no host symbol, so only the device link has a reason to take it from an archive.
#define SEPARATE_STEP
#include "gpu.hpp"

__device__ int offset = 1;
__device__ int step(int value) { return 3 * value; }
