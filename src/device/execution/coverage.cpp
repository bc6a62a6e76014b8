#include "device/execution/coverage.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "abi/block.hpp"

extern "C" {
// The engine's, in a fuzz binary. It returns false unless its mutator is in use.
[[gnu::weak]] bool __wf_take_comparison(const void* site, uint64_t a, uint64_t b, uint32_t bytes,
                                        bool a_is_constant);
[[gnu::weak]] void __sanitizer_cov_8bit_counters_init(uint8_t* begin, uint8_t* end);
[[gnu::weak]] void __sanitizer_cov_pcs_init(const uintptr_t* begin, const uintptr_t* end);
[[gnu::weak]] void __sanitizer_cov_trace_cmp4(uint32_t a, uint32_t b);
[[gnu::weak]] void __sanitizer_cov_trace_cmp8(uint64_t a, uint64_t b);
[[gnu::weak]] void __sanitizer_cov_trace_const_cmp4(uint32_t a, uint32_t b);
[[gnu::weak]] void __sanitizer_cov_trace_const_cmp8(uint64_t a, uint64_t b);
}

namespace warpfuzz::device {

// libFuzzer refuses counters without a table of as many program counters, each with its flags.
void register_counters(abi::Table<uint8_t> counters) {
  if (counters.size == 0 || __sanitizer_cov_8bit_counters_init == nullptr) return;
  static auto& tables = *new std::vector<std::vector<uintptr_t>>;
  std::vector<uintptr_t>& table = tables.emplace_back(2 * counters.size);
  for (uint64_t i = 0; i < counters.size; ++i) {
    table[2 * i] = reinterpret_cast<uintptr_t>(&counters[i]);
  }
  __sanitizer_cov_8bit_counters_init(counters.begin(), counters.end());
  if (__sanitizer_cov_pcs_init != nullptr) {
    __sanitizer_cov_pcs_init(table.data(), table.data() + table.size());
  }
}

void renew_comparison_traces(const abi::Module& module) {
  constexpr uint8_t kTracesPerLaunch = 2;
  std::ranges::fill(module.traces_left, kTracesPerLaunch);
}

}  // namespace warpfuzz::device

void __wf_trace_comparison(const void* site, uint64_t a, uint64_t b, uint32_t bytes,
                           bool a_is_constant) {
  if (__wf_take_comparison != nullptr && __wf_take_comparison(site, a, b, bytes, a_is_constant)) {
    return;
  }
  const auto narrow = a_is_constant ? __sanitizer_cov_trace_const_cmp4 : __sanitizer_cov_trace_cmp4;
  const auto wide = a_is_constant ? __sanitizer_cov_trace_const_cmp8 : __sanitizer_cov_trace_cmp8;
  if (bytes == 8 && wide != nullptr) wide(a, b);
  if (bytes < 8 && narrow != nullptr) narrow(a, b);
}
