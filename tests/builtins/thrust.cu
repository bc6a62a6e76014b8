// Thrust's algorithms against the standard library's, at a length that spans several tiles.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "harness.hpp"

struct IsOdd {
  __host__ __device__ bool operator()(int x) const { return x % 2 != 0; }
};

static void expect(const thrust::device_vector<int>& found, const std::vector<int>& wanted,
                   const char* what) {
  std::vector<int> copy(found.size());
  thrust::copy(found.begin(), found.end(), copy.begin());
  require(copy == wanted, what);
}

int main() {
  std::vector<int> host(20'011);
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): tests repeat.
  for (int& value : host) value = static_cast<int>(random() % 2001) - 1000;
  thrust::device_vector<int> device(host.begin(), host.end());

  require(
      thrust::reduce(device.begin(), device.end()) == std::accumulate(host.begin(), host.end(), 0),
      "reduce");

  thrust::inclusive_scan(device.begin(), device.end(), device.begin());
  std::partial_sum(host.begin(), host.end(), host.begin());
  expect(device, host, "scan");

  thrust::sort(device.begin(), device.end());
  std::sort(host.begin(), host.end());
  expect(device, host, "sort");

  thrust::device_vector<int> odd(device.size());
  odd.erase(thrust::copy_if(device.begin(), device.end(), odd.begin(), IsOdd()), odd.end());
  host.erase(std::stable_partition(host.begin(), host.end(), IsOdd()), host.end());
  expect(odd, host, "copy_if");
  std::puts("passed");
}
