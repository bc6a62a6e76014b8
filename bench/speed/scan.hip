// A library's kernel in the benchmark: rocPRIM's scan, with its look-back between blocks.
#include <hip/hip_runtime.h>

#include <iostream>  // rocPRIM uses it and does not include it.
#include <rocprim/device/device_scan.hpp>

#include "round_trip.hpp"
#include "workloads.hpp"

std::vector<float> scan_on_gpu(const std::vector<float>& input) {
  return round_trip(input, [&](float* in, float* out) {
    size_t bytes = 0;
    void* workspace = nullptr;
    (void)rocprim::inclusive_scan(workspace, bytes, in, out, input.size(), rocprim::plus<float>());
    (void)hipMalloc(&workspace, bytes);
    (void)rocprim::inclusive_scan(workspace, bytes, in, out, input.size(), rocprim::plus<float>());
    (void)hipFree(workspace);
  });
}
