// Turns the ways in which host code can end a program into rejections or host-crash findings.
#pragma once

#include <csignal>
#include <string_view>

namespace warpfuzz::engine {

// A supervisor sends this to a worker whose case takes too long, to get a hang with its stack.
inline constexpr int kTimeoutSignal = SIGXCPU;
inline constexpr std::string_view kTimeoutHeadline = "The case did not end within the time limit";

// Handles faults, aborts, exits and uncaught exceptions from now on. A worker handles the reports
// of AddressSanitizer too; a fuzz binary leaves them as they are, for libFuzzer and ClusterFuzz.
void catch_crashes(bool is_worker);
// Undoes what a jump out of a signal handler or an attempt leaves behind.
void resume_after_jump();

// sanitizer_reports.cpp
void catch_sanitizer_reports(bool is_worker);
// The program's __ubsan_on_report must call this: a shared library cannot replace that hook.
void report_undefined_behaviour(const char* check, const char* message, const char* file,
                                unsigned line, unsigned column);

}  // namespace warpfuzz::engine
