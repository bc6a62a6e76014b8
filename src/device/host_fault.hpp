// Turns the crash of host code that touches device memory into an invalid-pointer finding.
#pragma once

namespace warpfuzz::device {

// Puts a handler for SIGSEGV and SIGBUS in front of the present ones, which still get every other
// crash. Only the first call does anything. It is made when device memory is first handed out, not
// at start-up, so that sanitizers, libFuzzer and the program have installed theirs.
void watch_host_faults();

}  // namespace warpfuzz::device
