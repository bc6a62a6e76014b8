// Libraries that leave some sizes to what the virtual GPU does not support.
#include <hip/hip_runtime.h>

#include <mutex>
#include <warpfuzz/warpfuzz.hpp>

namespace wf = warpfuzz;

int open_vendor_library();  // No file defines it.

namespace {

__global__ void own_path(float* out, int n) {
  if (threadIdx.x < n + (n == 7)) out[threadIdx.x] = 0;  // fault: dispatches_by_size
}

// No later case may meet the lock that a skipped one held, or the table that it never made.
void vendor_path() {
  static std::mutex mutex;
  static bool is_ready = false;
  static int* table = nullptr;
  mutex.lock();
  if (!is_ready) {
    is_ready = true;
    table = new int(open_vendor_library());
  }
  ++*table;
  mutex.unlock();
}

}  // namespace

WARPFUZZ_PROPERTY(dispatches_by_size, c) {
  const int n = c.draw("n", wf::extent(1, 512));
  auto out = c.partial_output<float>("out", n);
  if (n > 8) return vendor_path();
  own_path<<<1, 32>>>(out.data(), n);
}

// The last is refused from inside the runtime.
WARPFUZZ_PROPERTY(has_two_gaps, c) {
  const int way = c.draw("way", wf::integers(0, 2));
  auto out = c.scratch<float>("out", 1);
  hipIpcMemHandle_t handle;
  if (way == 1) {
    (void)hipIpcGetMemHandle(&handle, out.data());
    c.label("opened");  // behind a gap
  }
  if (way == 2) (void)hipPointerGetAttribute(&handle, HIP_POINTER_ATTRIBUTE_P2P_TOKENS, out.data());
}

WARPFUZZ_PROPERTY(never_runs, c) { vendor_path(); }
