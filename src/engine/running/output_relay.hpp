// Passes on what a worker prints, less the repeats: a library that complains in every case would
// bury the reports.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <unordered_map>

namespace warpfuzz::engine {

class OutputRelay {
 public:
  explicit OutputRelay(std::FILE* stream) : stream_(stream) {}
  OutputRelay(const OutputRelay&) = delete;
  OutputRelay& operator=(const OutputRelay&) = delete;
  ~OutputRelay() { finish(); }

  // Before a fork, and then on each side of it. If there is no pipe to be had, the worker prints
  // directly.
  void open();
  void take_over_in_worker() const;
  void listen();

  // For poll(). Negative unless it is listening.
  int descriptor() const { return ends_[0]; }
  // Prints the whole lines that have arrived.
  void forward();
  // When the worker has ended.
  void finish();

 private:
  // The line, or nothing if it has come too often.
  std::string unless_repeated(std::string_view line);
  void print(std::string_view text) const;

  std::FILE* stream_;
  int ends_[2] = {-1, -1};
  std::string pending_;
  std::unordered_map<uint64_t, int> times_seen_;  // By the hash of a line.
};

}  // namespace warpfuzz::engine
