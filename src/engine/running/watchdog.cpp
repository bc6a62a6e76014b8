// Watches the time and memory that a worker's running case takes.
#include "engine/running/watchdog.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <string>
#include <utility>

#include "engine/support/text.hpp"

namespace warpfuzz::engine {
namespace {

// libFuzzer's default limit, which a search keeps to as well.
constexpr uint64_t kMaxResidentBytes = uint64_t{2} << 30;
// Limits are on processor time, so that a busy machine causes no false hang. A case that waits for
// ever uses none, so time on the clock counts too, at this fraction.
constexpr double kClockWeight = 0.25;
// What a case may take after a known finding, from which on it can show nothing.
constexpr double kAfterKnownFinding = 0.5;
// For the worker to write its report of a hang.
constexpr double kReportSeconds = 5;

double processor_seconds(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0) return 0;
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

uint64_t resident_bytes(pid_t process) {
  std::FILE* file = std::fopen(("/proc/" + std::to_string(process) + "/statm").c_str(), "re");
  if (file == nullptr) return 0;
  char line[128] = "";
  char* second = line;
  if (std::fgets(line, sizeof line, file) != nullptr) std::strtoull(line, &second, 10);
  std::fclose(file);
  return std::strtoull(second, nullptr, 10) * getpagesize();
}

}  // namespace

Watchdog::Action Watchdog::look() {
  const double used = processor_seconds(worker_);
  if (journal_.serial != serial_ || !journal_.running) {
    serial_ = journal_.serial;
    started_ = now();
    processor_seconds_before_ = used;
  }
  case_seconds_ = std::max(used - processor_seconds_before_, (now() - started_) * kClockWeight);
  if (large_timeout_ > 0 && resident_bytes(worker_) > kMaxResidentBytes) return kGiveUp;
  if (journal_.ending == Ending::kKnownFinding)
    return case_seconds_ > kAfterKnownFinding ? kGiveUp : kWait;
  if (journal_.is_large())
    return large_timeout_ > 0 && case_seconds_ > large_timeout_ ? kGiveUp : kWait;
  if (timeout_ == 0 || case_seconds_ <= timeout_) return kWait;
  if (!std::exchange(reported_, true)) return kReportHang;
  return case_seconds_ > timeout_ + kReportSeconds ? kGiveUp : kWait;
}

bool Watchdog::suspects_hang() const {
  return timeout_ > 0 && case_seconds_ > 0.5 && !journal_.is_large();
}

}  // namespace warpfuzz::engine
