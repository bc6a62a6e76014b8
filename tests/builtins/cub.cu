// CUB's warp and block collectives against plain loops. Thrust's test covers its device level.
#include <algorithm>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include "harness.hpp"

namespace {

constexpr int kThreads = 96;
constexpr int kItems = 3;
constexpr int kValid = kThreads * kItems - 7;

__host__ __device__ int value_at(int index) { return index * 7919 % 251 - 100; }

__device__ int sum_of(int first, int end) {
  int sum = 0;
  for (int i = first; i < end; ++i) sum += value_at(i);
  return sum;
}

// Logical warps of 32 and 8 lanes use shuffles, and one of 12 uses shared memory.
template <int kLanes>
__global__ void warp_level() {
  using Reduce = cub::WarpReduce<int, kLanes>;
  using Scan = cub::WarpScan<double, kLanes>;
  __shared__ typename Reduce::TempStorage reduce[kThreads / kLanes];
  __shared__ typename Scan::TempStorage scan[kThreads / kLanes];
  const int thread = static_cast<int>(threadIdx.x);
  const int warp = thread / kLanes, first = warp * kLanes;
  const int sum = Reduce(reduce[warp]).Sum(value_at(thread));
  if (thread == first) DEVICE_CHECK(sum == sum_of(first, first + kLanes));
  double before = 0;
  Scan(scan[warp]).ExclusiveSum(value_at(thread), before);
  DEVICE_CHECK(before == sum_of(first, thread));
}

template <cub::BlockReduceAlgorithm kReduce, cub::BlockScanAlgorithm kScan>
__global__ void block_sums() {
  using Reduce = cub::BlockReduce<float, kThreads, kReduce>;
  using Scan = cub::BlockScan<int, kThreads, kScan>;
  __shared__ union {
    typename Reduce::TempStorage reduce;
    typename Scan::TempStorage scan;
  } storage;
  const int thread = static_cast<int>(threadIdx.x);
  const float sum = Reduce(storage.reduce).Sum(value_at(thread), kThreads - 5);
  if (thread == 0) DEVICE_CHECK(sum == sum_of(0, kThreads - 5));
  __syncthreads();
  int through = 0, total = 0;
  Scan(storage.scan).InclusiveSum(value_at(thread), through, total);
  DEVICE_CHECK(through == sum_of(0, thread + 1) && total == sum_of(0, kThreads));
}

__global__ void block_sort(int* keys) {
  using Load = cub::BlockLoad<int, kThreads, kItems, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<int, kThreads, kItems>;
  using Store = cub::BlockStore<int, kThreads, kItems, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ union {
    Load::TempStorage load;
    Sort::TempStorage sort;
    Store::TempStorage store;
  } storage;
  int items[kItems];
  Load(storage.load).Load(keys, items, kValid, INT32_MAX);
  __syncthreads();
  Sort(storage.sort).Sort(items);
  __syncthreads();
  Store(storage.store).Store(keys, items, kValid);
}

}  // namespace

int main() {
  warp_level<32><<<1, kThreads>>>();
  warp_level<8><<<1, kThreads>>>();
  warp_level<12><<<1, 12>>>();
  finish("warps");
  block_sums<cub::BLOCK_REDUCE_RAKING, cub::BLOCK_SCAN_RAKING><<<1, kThreads>>>();
  block_sums<cub::BLOCK_REDUCE_WARP_REDUCTIONS, cub::BLOCK_SCAN_WARP_SCANS><<<1, kThreads>>>();
  finish("sums of a block");

  std::vector<int> host(kValid);
  for (int i = 0; i < kValid; ++i) host[i] = value_at(i);
  const Buffer<int> keys(host);
  block_sort<<<1, kThreads>>>(keys.data());
  std::sort(host.begin(), host.end());
  require(keys.read() == host, "the sort of a block");
  std::puts("passed");
}
