// Properties that show whether the back end for real GPUs gives the right data and verdicts.
#include <hip/hip_runtime.h>

#include <cassert>
#include <cstring>
#include <string_view>
#include <warpfuzz/warpfuzz.hpp>

namespace wf = warpfuzz;

namespace {

// The case file gives both draws one seed. The GPU generates the first, and the host the second.
template <class T>
void compare_data(wf::Case& c, const wf::Numbers<T>& domain) {
  constexpr size_t kCount = 1500;
  const std::vector<T> on_gpu = c.input<T>("on_gpu", kCount, domain).read();
  const std::vector<T> on_host = c.values<T>("on_host", kCount, domain);
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): bit for bit.
  WARPFUZZ_CHECK(std::memcmp(on_gpu.data(), on_host.data(), kCount * sizeof(T)) == 0);
}

__global__ void write_indices(float* out, int count, float divisor) {
  const int i = static_cast<int>(threadIdx.x);
  assert(divisor >= 0);
  if (i < count) out[i] = static_cast<float>(i) / divisor;
}

}  // namespace

WARPFUZZ_PROPERTY(data_is_the_same, c) {
  const int type = c.draw("type", wf::integers(0, 3));
  if (type == 0) compare_data(c, wf::reals(-3.F, 50.F).with_nan());
  if (type == 1) compare_data(c, wf::reals(-1e300, 1e200).with_infinities());
  if (type == 2) compare_data(c, wf::integers<int16_t>(-300, 7));
  if (type == 3) compare_data(c, wf::integers<uint64_t>());
}

WARPFUZZ_PROPERTY(faults_are_found, c) {
  const std::string_view fault =
      c.draw("fault", wf::element_of({"none", "unwritten", "infinite", "guarded", "memory", "null",
                                      "launch", "assert", "overrun"}));
  if (fault == "memory") {
    size_t free = 0, total = 0;
    void* taken = nullptr;
    WARPFUZZ_CHECK(hipMemGetInfo(&free, &total) == hipSuccess);
    WARPFUZZ_CHECK(hipMalloc(&taken, free - free / 8) == hipSuccess);
    c.scratch("scratch", free / 4);
  }
  const auto out = c.computed<float>("out", 40, [](size_t i) { return i; });
  const auto fresh = c.output<float>("fresh", 33);
  out.guard(35, 2);
  write_indices<<<1, 64>>>(fault == "null" ? nullptr : out.data(), fault == "guarded" ? 36 : 30, 2);
  write_indices<<<1, fault == "launch" ? 2048 : 64>>>(
      fresh.data(), 33 + (fault == "overrun") - (fault == "unwritten"),
      fault == "infinite" ? 0 : (fault == "assert" ? -1 : 1));
  WARPFUZZ_CHECK(wf::all_finite(fresh));
  WARPFUZZ_CHECK(out[29] == 14.5F && out[30] == 30 && fresh[32] == 32);
}
