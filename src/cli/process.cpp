// The programs that `warpfuzz` starts.
#include "cli/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "engine/support/error.hpp"
#include "engine/support/files.hpp"
#include "engine/support/text.hpp"

namespace warpfuzz::cli {

using namespace engine;

namespace {

std::array<std::atomic<pid_t>, 1024> children;  // As many as --jobs allows.
volatile std::sig_atomic_t interrupted = 0;
bool echo = false;

void replace_child(pid_t old_child, pid_t new_child) {
  for (std::atomic<pid_t>& slot : children) {
    if (pid_t expected = old_child; slot.compare_exchange_strong(expected, new_child)) return;
  }
}

}  // namespace

std::string installation_root() { return parent_of(parent_of(absolute_path("/proc/self/exe"))); }
std::string compiler_path() { return installation_root() + "/bin/warpfuzz-cc"; }

void forward_interrupts() {
  struct sigaction action{};
  action.sa_flags = SA_RESTART;
  action.sa_handler = [](int signal) {
    interrupted = 1;
    for (const pid_t child : children) {
      if (child != 0) kill(child, signal);
    }
  };
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool was_interrupted() { return interrupted != 0; }
void echo_commands() { echo = true; }

pid_t start(const Words& command, const std::string& log) {
  if (was_interrupted()) throw UsageError("interrupted");
  Words words = command, shown;
  std::vector<char*> arguments;
  for (std::string& word : words) {
    arguments.push_back(word.data());
    shown.push_back(shell_word(word));
  }
  arguments.push_back(nullptr);
  if (echo) warn(joined(shown, " ") + "\n");
  const pid_t child = fork();
  if (child < 0) throw UsageError("cannot start " + command[0] + ": " + std::strerror(errno));
  if (child > 0) return replace_child(0, child), child;

  // A child that is left alone stops in good order.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (!log.empty()) {
    const int file = open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
  }
  execv(arguments[0], arguments.data());
  warn("error: cannot run " + command[0] + ": " + std::strerror(errno) + "\n");
  _exit(kExitUsage);
}

int wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  replace_child(child, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace warpfuzz::cli
