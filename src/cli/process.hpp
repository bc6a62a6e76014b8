// The programs that `warpfuzz` starts.
#pragma once

#include <sys/types.h>

#include <string>

#include "engine/commands/settings.hpp"

namespace warpfuzz::cli {

using engine::Words;

// The folder above the running program's: a build tree or an installation.
std::string installation_root();
std::string compiler_path();

// Ctrl-C and SIGTERM go on to the running children, and `warpfuzz` ends when they have.
void forward_interrupts();
bool was_interrupted();
void echo_commands();

// If `log` is not empty, the child's output and errors go to that file.
pid_t start(const Words& command, const std::string& log = {});
// Returns the exit status, or 128 plus the signal that ended the child.
int wait_for(pid_t child);
inline int run(const Words& command, const std::string& log = {}) {
  return wait_for(start(command, log));
}

inline void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace warpfuzz::cli
