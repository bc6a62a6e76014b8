// Child processes. Their messages are held back, so that the caller can choose which to show.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "compiler/driver/text.hpp"

namespace warpfuzz::driver {

struct Outcome {
  bool ok = false;
  std::string messages;
};

// Thrown by a wait that SIGINT, SIGTERM or SIGHUP cut short, so that temporary files are removed.
struct Interrupted {
  int signal;
};
void unwind_on_signals();

// Prints each command from now on, as -v asks.
void echo_commands();

class Process {
 public:
  enum class Capture { kErrors, kEverything };

  explicit Process(const Words& command, Capture capture = Capture::kErrors);
  // Runs `job` in a copy of this process, which may crash without taking the driver along.
  Process(std::string name, const std::function<bool()>& job);
  // Stops the child if it has not been waited for.
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  Outcome wait();

 private:
  void start(Capture capture, const std::function<bool()>& job);

  std::string name_;
  pid_t pid_ = -1;
  int messages_ = -1;
};

// Shows the messages, then throws `failure` as an Error if the process failed.
void require(const Outcome& outcome, const std::string& failure);

}  // namespace warpfuzz::driver
