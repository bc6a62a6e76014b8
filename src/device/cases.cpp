// The boundary between two cases.
#include "device/cases.hpp"

#include <atomic>

#include "device/checks/host_wraps.hpp"

namespace warpfuzz::device {
namespace {

std::atomic<uint64_t> started = 0;

}  // namespace

void start_case() {
  started.fetch_add(1, std::memory_order_relaxed);
  forget_host_wraps();
}

uint64_t cases_started() { return started.load(std::memory_order_relaxed); }

}  // namespace warpfuzz::device
