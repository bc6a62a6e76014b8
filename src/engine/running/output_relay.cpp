// The worker's stream is a pipe, which its supervisor empties while it waits.
#include "engine/running/output_relay.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "support/random.hpp"
#include "support/text.hpp"

namespace warpfuzz::engine {
namespace {

// Enough to show that a line recurs.
constexpr int kMaxRepeats = 10;
// These bound the memory of a long campaign.
constexpr size_t kMaxRemembered = 1 << 14;
constexpr size_t kPipeBytes = 64 << 10;

}  // namespace

void OutputRelay::open() {
  if (pipe2(ends_, O_CLOEXEC) == 0) fcntl(ends_[0], F_SETFL, O_NONBLOCK);
}

void OutputRelay::take_over_in_worker() const {
  if (ends_[1] < 0) return;
  dup2(ends_[1], fileno(stream_));
  close(ends_[0]);
  close(ends_[1]);
  // What a case prints before it crashes must not stay behind in a buffer.
  if (stream_ == stdout) std::setvbuf(stdout, nullptr, _IOLBF, 0);
}

void OutputRelay::listen() {
  if (ends_[1] >= 0) close(std::exchange(ends_[1], -1));
}

// One read empties the pipe, and a worker that never stops printing cannot hold its supervisor
// here.
void OutputRelay::forward() {
  if (ends_[0] < 0) return;
  static std::array<char, kPipeBytes> bytes;
  const ssize_t size = read(ends_[0], bytes.data(), bytes.size());
  if (size == 0) close(std::exchange(ends_[0], -1));
  if (size <= 0) return;
  pending_.append(bytes.data(), size);
  const size_t whole =
      pending_.size() > 2 * kPipeBytes ? pending_.size() : pending_.rfind('\n') + 1;
  std::string kept;
  for (size_t start = 0, end = 0; start < whole; start = end) {
    end = std::min(pending_.find('\n', start), whole - 1) + 1;
    kept += unless_repeated(std::string_view(pending_).substr(start, end - start));
  }
  pending_.erase(0, whole);
  print(kept);
}

void OutputRelay::finish() {
  listen();
  forward();
  if (ends_[0] >= 0) close(std::exchange(ends_[0], -1));
  if (!pending_.empty()) print(unless_repeated(std::exchange(pending_, {}) + "\n"));
}

std::string OutputRelay::unless_repeated(std::string_view line) {
  // Progress comes seconds apart already, and many kernels may share a name.
  if (line.starts_with("warpfuzz: compiling ")) return std::string(line);
  if (times_seen_.size() == kMaxRemembered) times_seen_.clear();
  int& times = times_seen_[hash_of(line)];
  if (times == kMaxRepeats) return {};
  const bool needs_note = ++times == kMaxRepeats && line != "\n";
  return std::string(line) +
         (needs_note ? "warpfuzz: further repeats of that line are left out\n" : "");
}

void OutputRelay::print(std::string_view text) const {
  if (!text.empty()) stream_ == stdout ? say(text) : warn(text);
}

}  // namespace warpfuzz::engine
