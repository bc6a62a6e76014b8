// The main of a program for a real GPU, through the linker's --wrap. A source under test may be a
// program too, and its own main must not run.
#include "engine/entry/entry.hpp"

extern "C" int __wrap_main(int argc, char** argv) { return warpfuzz::engine::run_main(argc, argv); }
