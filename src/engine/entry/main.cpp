// The main of a program of properties. The linker takes it only if the program has none.
#include "engine/entry/entry.hpp"

int main(int argc, char** argv) {
  using namespace warpfuzz::engine;
  Words words(argv + 1, argv + argc);
  std::erase(words, kCommandMarker);
  return run_program(argv[0], std::move(words), program_drivers());
}
