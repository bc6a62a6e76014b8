// Runs cases in a forked process that may die. The supervisor never runs one itself, so every
// worker starts as fresh as a new program.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <string>
#include <vector>

#include "engine/running/journal.hpp"
#include "engine/running/output_relay.hpp"
#include "engine/running/runner.hpp"

namespace warpfuzz::engine {

struct WorkerOptions {
  RunnerOptions runner;
  bool silent = false;         // Drops what the property prints.
  bool drops_repeats = false;  // Of a line that it prints.
  bool symbolize = true;
  // Seconds of processor time. A small case that takes longer is a hang; a large one is given up.
  // Zero is no limit.
  double timeout = 0;
  double large_timeout = 0;
  bool quick_samples = false;  // Samples launches on a small part of the usual budget.
};

struct CaseResult {
  Ending ending = Ending::kAccepted;
  Choices choices;
  std::vector<Found> findings;
  std::vector<Mismatch> mismatches;
  std::string error;
  bool sampled = false;
  bool not_judged = false;
  uint64_t suppressed = 0;  // See Journal.
  bool is_large = false;
  double hidden_bits = 0;  // See Journal.
  double seconds = 0;
  uint64_t earlier_cases = 0;        // That the same process had run.
  bool after_known_finding = false;  // The process had gone on after one, and may be damaged.
};

class Worker {
 public:
  Worker(const Property& property, WorkerOptions options);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  // Starts a process if there is none.
  CaseResult run(const Source& source);
  // Starts a process that runs `search` on its own, until it ends or `should_stop`, which is asked
  // several times a second. Returns how its last case ended.
  CaseResult supervise(const std::function<void(Journal&, const RunnerOptions&)>& search,
                       const std::function<bool()>& should_stop);
  // The next case gets a new process.
  void stop();

  Journal& journal() { return *journal_; }
  WorkerOptions& options() { return options_; }

 private:
  enum class Wait { kReplied, kDied, kStopped };

  void start(const std::function<void()>& child);
  [[noreturn]] void serve();
  Wait wait(const std::function<bool()>& should_stop);
  int reap();
  CaseResult collect(Wait how);
  void explain_death(int status, CaseResult& result);

  const Property& property_;
  WorkerOptions options_;
  std::unique_ptr<Journal, Unmap> journal_;
  std::array<OutputRelay, 2> relays_{OutputRelay(stdout), OutputRelay(stderr)};
  pid_t process_ = 0;
  int socket_ = -1;
  size_t names_read_ = 0;
  double case_seconds_ = 0;
  bool gave_up_ = false;
};

// While it lives, Ctrl-C and SIGTERM only set a flag, so that a command can save its work and sum
// up.
class InterruptCatcher {
 public:
  InterruptCatcher();
  InterruptCatcher(const InterruptCatcher&) = delete;
  InterruptCatcher& operator=(const InterruptCatcher&) = delete;
  ~InterruptCatcher();

 private:
  struct sigaction on_interrupt_{};
  struct sigaction on_termination_{};
};
bool interrupted();

}  // namespace warpfuzz::engine
