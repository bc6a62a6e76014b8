// The main of a program of properties. The linker takes it only if the program has none.
#include "engine/entry/entry.hpp"

int main(int argc, char** argv) { return warpfuzz::engine::run_main(argc, argv); }
