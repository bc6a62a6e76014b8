// How a program for a real GPU starts.
#include "engine/real/start.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

#include "engine/support/error.hpp"
#include "engine/support/files.hpp"
#include "engine/support/text.hpp"

namespace warpfuzz::engine {

void restart_under(const std::string& wrapper, const Words& words) {
  constexpr char kWrappedMark[] = "WARPFUZZ_INTERNAL_WRAPPED";
  if (std::getenv(kWrappedMark) != nullptr) return;
  setenv(kWrappedMark, "1", 1);
  // On its own it would print a race and exit with the program's zero.
  const bool needs_status = wrapper.find("compute-sanitizer") != std::string::npos &&
                            wrapper.find("--error-exitcode") == std::string::npos;
  const std::string script = "exec " + wrapper + (needs_status ? " --error-exitcode 1" : "");
  Words command{"sh", "-c", script + " \"$@\"", "--under", absolute_path("/proc/self/exe")};
  command.insert(command.end(), words.begin(), words.end());
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execv("/bin/sh", arguments.data());
  throw UsageError(std::string("cannot run /bin/sh: ") + std::strerror(errno));
}

RealDevice find_device(const RealRuntime& runtime) {
  struct Answer {
    RealDevice device;
    bool found;
    char problem[256];
  };
  void* shared =
      mmap(nullptr, sizeof(Answer), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = shared == MAP_FAILED ? -1 : fork();
  if (child < 0) throw UsageError(std::string("cannot start a process: ") + std::strerror(errno));
  auto& answer = *static_cast<Answer*>(shared);
  if (child == 0) {
    std::strcpy(answer.problem, "the vendor's runtime crashed");
    const int status = runtime.start(&answer.device);
    answer.found = status == 0;
    std::snprintf(answer.problem, sizeof answer.problem, "%s", runtime.text_of(status));
    _exit(0);
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  const Answer copy = answer;
  munmap(shared, sizeof(Answer));
  if (copy.found) return copy.device;
  throw UsageError(std::string("no GPU that can run this program was found: ") + copy.problem);
}

abi::Target target_like(const RealDevice& device) {
  const auto distance = [&](const abi::Target& row) {
    return std::tuple((row.vendor == abi::Vendor::kNvidia) != device.is_nvidia,
                      std::cmp_not_equal(row.lanes, device.lanes),
                      std::abs(row.major - device.major), std::abs(row.minor - device.minor));
  };
  return std::ranges::min(abi::kTargets, {}, distance);
}

}  // namespace warpfuzz::engine
