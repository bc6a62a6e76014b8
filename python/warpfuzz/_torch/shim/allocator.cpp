// PyTorch's allocators without their caches: each storage is an object of its own, with its bounds.
//
// The real one hands a freed block to the next allocation on the stream that made it. So that is
// when a free happens here, and it races with what other streams may still do with the block.
#include <c10/cuda/CUDACachingAllocator.h>

#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

#include "shim.hpp"

namespace warpfuzz::shim {
namespace {

namespace caching = c10::cuda::CUDACachingAllocator;

struct Block {
  void* start;
  size_t bytes;  // Zero if it is pinned.
  cudaStream_t stream;
  int64_t graph;                   // The one that was being captured when it was made, or zero.
  std::set<cudaStream_t> users{};  // From record_stream.
};

// No lock is held while the GPU is called, which may wait for a thread that allocates.
class Blocks {
 public:
  void* allocate(size_t bytes, cudaStream_t stream, bool is_pinned) {
    if (bytes == 0) return nullptr;
    const python::Caller caller;
    free_waiting(stream);
    void* start = python::allocate(bytes, is_pinned);
    TORCH_CHECK_WITH(OutOfMemoryError, start != nullptr, "CUDA out of memory. Tried to allocate ",
                     bytes, " bytes on the virtual GPU.");
    const std::lock_guard lock(mutex_);
    Block& block = live_[start] = {start, is_pinned ? 0 : bytes, stream, capturing};
    if (is_pinned) block.users = {stream};
    allocated_.increase(block.bytes);
    return start;
  }

  void release(void* start) {
    if (start == nullptr) return;
    const python::Caller caller;
    std::unique_lock lock(mutex_);
    auto entry = live_.extract(start);
    TORCH_CHECK(!entry.empty(), "invalid device pointer: ", start);
    const Block& block = entry.mapped();
    allocated_.decrease(block.bytes);
    if (const auto graph = of_graphs_.find(block.graph); graph != of_graphs_.end())
      return graph->second.push_back(block);
    if (capturing != 0 || (has_side_streams && block.users.empty()))
      return waiting_[block.stream].push_back(block);
    lock.unlock();
    free(block);
  }

  void record_use(void* start, cudaStream_t stream) {
    const std::lock_guard lock(mutex_);
    if (const auto block = live_.find(start); block != live_.end())
      block->second.users.insert(stream);
  }

  // A graph keeps what was allocated during its capture.
  void begin_graph(int64_t graph) {
    const std::lock_guard lock(mutex_);
    of_graphs_[capturing = graph];
  }
  void drop_graph(int64_t graph) {
    const std::lock_guard lock(mutex_);
    for (const Block& block : of_graphs_[graph]) unused_.push_back(block);
    of_graphs_.erase(graph);
  }

  template <class Use>
  void use_statistics(const Use& use) {
    const std::lock_guard lock(mutex_);
    use(allocated_);
  }

  void free_waiting(cudaStream_t stream) {
    if (capturing != 0) return;
    const bool is_idle = python::is_idle();
    if (is_idle) has_side_streams = current_stream() != nullptr;
    std::vector<Block> due;
    std::unique_lock lock(mutex_);
    if (is_idle) due.swap(unused_);
    for (auto& [own, blocks] : waiting_) {
      if (!is_idle && own != stream) continue;
      due.insert(due.end(), blocks.begin(), blocks.end());
      blocks.clear();
    }
    lock.unlock();
    for (const Block& block : due) free(block);
  }

  std::atomic<bool> has_side_streams = false;
  std::atomic<int64_t> capturing = 0;

 private:
  // One with recorded uses is freed after them, on a stream that nothing waits for.
  static void free(Block block) {
    if (block.users.empty()) return python::release(block.start, block.stream);
    static const auto [reaper, event] = [] {
      std::pair<cudaStream_t, cudaEvent_t> made;
      (void)cudaStreamCreateWithFlags(&made.first, cudaStreamNonBlocking);
      (void)cudaEventCreateWithFlags(&made.second, cudaEventDisableTiming);
      return made;
    }();
    block.users.insert({block.stream, current_stream()});
    for (cudaStream_t stream : block.users) {
      if (cudaEventRecord(event, stream) == cudaSuccess) (void)cudaStreamWaitEvent(reaper, event);
    }
    python::release(block.start, reaper);
  }

  std::mutex mutex_;
  std::unordered_map<void*, Block> live_;
  std::map<cudaStream_t, std::vector<Block>> waiting_;
  std::map<int64_t, std::vector<Block>> of_graphs_;
  std::vector<Block> unused_;  // Of graphs that are gone, whose last launch may be pending.
  c10::CachingAllocator::Stat allocated_;
};

// Never destroyed: tensors are freed until the process ends.
Blocks& blocks() {
  static auto& instance = *new Blocks;
  return instance;
}

void release_block(void* start) { blocks().release(start); }

struct PinnedAllocator final : at::Allocator {
  at::DataPtr allocate(size_t bytes) override {
    void* start = blocks().allocate(bytes, current_stream(), true);
    return {start, start, release_block, at::kCPU};
  }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

#define WARPFUZZ_REFUSED                                                            \
  {                                                                                 \
    python::unsupported(std::string(__func__) + " of PyTorch's caching allocator"); \
  }

// The refused functions differ between versions, so none of them says `override`.
// NOLINTBEGIN(modernize-use-override, performance-unnecessary-value-param)
struct DeviceAllocator final : caching::CUDAAllocator {
  using Index = c10::DeviceIndex;

  at::DataPtr allocate(size_t bytes) override {
    void* start = raw_alloc(bytes);
    return {start, start, release_block, kDevice};
  }
  at::DeleterFnPtr raw_deleter() const override { return release_block; }
  void* raw_alloc(size_t bytes) override { return raw_alloc_with_stream(bytes, current_stream()); }
  void* raw_alloc_with_stream(size_t bytes, cudaStream_t stream) override {
    return blocks().allocate(bytes, stream, false);
  }
  void raw_delete(void* start) override { release_block(start); }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    C10_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, current_stream()));
  }
  void recordStream(const at::DataPtr& data, c10::cuda::CUDAStream stream) override {
    blocks().record_use(data.get(), stream.stream());
  }

  c10::CachingDeviceAllocator::DeviceStats getDeviceStats(Index /*device*/) override {
    c10::CachingDeviceAllocator::DeviceStats all;
    blocks().use_statistics([&](const auto& bytes) {
      all.allocated_bytes[0] = all.reserved_bytes[0] = all.active_bytes[0] = bytes;
    });
    return all;
  }
  void resetAccumulatedStats(Index /*device*/) override {
    blocks().use_statistics([](auto& bytes) { bytes.reset_accumulated(); });
  }
  void resetPeakStats(Index /*device*/) override {
    blocks().use_statistics([](auto& bytes) { bytes.reset_peak(); });
  }
  std::string name() override { return "native"; }
  bool initialized() override { return true; }
  bool isEnabled() const override { return false; }
  void init(int /*devices*/) override {}
  void enable(bool /*on*/) override {}
  void emptyCache(c10::MempoolId_t /*pool*/) override {}

  // clang-format off
  double getMemoryFraction(Index) WARPFUZZ_REFUSED
  void setMemoryFraction(double, Index) WARPFUZZ_REFUSED
  std::vector<caching::StreamSegmentSize> getExpandableSegmentSizes(Index) WARPFUZZ_REFUSED
  void cacheInfo(Index, size_t*) WARPFUZZ_REFUSED
  void* getBaseAllocation(void*, size_t*) WARPFUZZ_REFUSED
  caching::SnapshotInfo snapshot(c10::MempoolId_t) WARPFUZZ_REFUSED
  caching::SnapshotInfo snapshot(c10::MempoolId_t, bool) WARPFUZZ_REFUSED
  void beginAllocateToPool(Index, c10::MempoolId_t, std::function<bool(cudaStream_t)>) WARPFUZZ_REFUSED
  void endAllocateToPool(Index, c10::MempoolId_t) WARPFUZZ_REFUSED
  void releasePool(Index, c10::MempoolId_t) WARPFUZZ_REFUSED
  caching::ShareableHandle shareIpcHandle(void*) WARPFUZZ_REFUSED
  std::shared_ptr<void> getIpcDevPtr(std::string) WARPFUZZ_REFUSED
  void recordHistory(bool, caching::CreateContextFn, size_t, caching::RecordContext, bool) WARPFUZZ_REFUSED
  void recordHistory(bool, caching::CreateContextFn, size_t, caching::RecordContext, bool, const std::vector<std::string>&) WARPFUZZ_REFUSED
  void attachOutOfMemoryObserver(caching::OutOfMemoryObserver) WARPFUZZ_REFUSED
  void attachAllocatorTraceTracker(caching::AllocatorTraceTracker) WARPFUZZ_REFUSED
#if WARPFUZZ_TORCH_AT_LEAST(2, 12)
  void attachOomRejectionObserver(caching::OomRejectionObserver) WARPFUZZ_REFUSED
#endif
  void enablePeerAccess(Index, Index) WARPFUZZ_REFUSED
  cudaError_t memcpyAsync(void*, int, const void*, int, size_t, cudaStream_t, bool) WARPFUZZ_REFUSED
  std::shared_ptr<caching::AllocatorState> getCheckpointState(Index, c10::MempoolId_t) WARPFUZZ_REFUSED
  caching::CheckpointDelta setCheckpointPoolState(Index, std::shared_ptr<caching::AllocatorState>) WARPFUZZ_REFUSED
  // clang-format on
};
// NOLINTEND(modernize-use-override, performance-unnecessary-value-param)

}  // namespace

at::Allocator* pinned_allocator() {
  static auto* const allocator = new PinnedAllocator;
  return allocator;
}

void note_side_stream() { blocks().has_side_streams = true; }

void note_use_of_pinned(const at::Tensor& tensor) {
  if (!tensor.is_cuda()) blocks().record_use(tensor.storage().data_ptr().get(), current_stream());
}

extern "C" {
void warpfuzz_torch_begin_graph(int64_t graph) { blocks().begin_graph(graph); }
void warpfuzz_torch_free_waiting() { blocks().free_waiting(current_stream()); }
void warpfuzz_torch_end_graph() { blocks().capturing = 0; }
void warpfuzz_torch_drop_graph(int64_t graph) { blocks().drop_graph(graph); }
}

}  // namespace warpfuzz::shim

namespace c10::cuda::CUDACachingAllocator {
std::atomic<CUDAAllocator*> allocator{new warpfuzz::shim::DeviceAllocator};
REGISTER_ALLOCATOR(kCUDA, allocator.load())
}  // namespace c10::cuda::CUDACachingAllocator
