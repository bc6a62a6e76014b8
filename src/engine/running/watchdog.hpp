// Watches the time and memory that a worker's running case takes.
#pragma once

#include <sys/types.h>

#include "engine/running/journal.hpp"

namespace warpfuzz::engine {

class Watchdog {
 public:
  enum Action : uint8_t { kWait, kReportHang, kGiveUp };

  // The limits are seconds for a small and for a large case; zero is none.
  Watchdog(pid_t worker, const Journal& journal, double timeout, double large_timeout)
      : worker_(worker), journal_(journal), timeout_(timeout), large_timeout_(large_timeout) {}

  Action look();
  double case_seconds() const { return case_seconds_; }
  bool suspects_hang() const;

 private:
  pid_t worker_;
  const Journal& journal_;
  double timeout_;
  double large_timeout_;

  uint64_t serial_ = 0;
  double started_ = 0;
  double processor_seconds_before_ = 0;
  double case_seconds_ = 0;
  bool reported_ = false;
};

}  // namespace warpfuzz::engine
