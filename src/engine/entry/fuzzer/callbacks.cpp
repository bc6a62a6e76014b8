// Makes a file of properties an ordinary libFuzzer target. The linker takes this only if the
// program has no LLVMFuzzerTestOneInput of its own.
#include <cstdlib>
#include <cstring>

#include "engine/entry/entry.hpp"
#include "engine/search/fuzz_session.hpp"

using namespace warpfuzz::engine;

namespace {

std::string_view text_of(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

extern "C" {

// Other engines, such as AFL++'s driver, do not have it.
[[gnu::weak]] int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*test)(const uint8_t*, size_t));

// `warpfuzz` uses one build for all its commands. `fuzz` comes back here, from a worker.
int LLVMFuzzerInitialize(int* argc, char*** argv) {
  if (current_fuzz_session() != nullptr) return 0;
  if (*argc > 1 && std::strcmp((*argv)[1], kCommandMarker) == 0) {
    Drivers drivers = program_drivers();
    drivers.run_libfuzzer = LLVMFuzzerRunDriver;
    drivers.comparisons = &comparison_log;
    std::exit(run_program((*argv)[0], {*argv + 2, *argv + *argc}, drivers));
  }
  start_fuzz_binary(argc, argv, comparison_log);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return current_fuzz_session()->run(text_of(data, size)) ? 0 : -1;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  return current_fuzz_session()->mutate({data, max_size}, size, {}, seed);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size, const uint8_t* second,
                                 size_t second_size, uint8_t* result, size_t max_size,
                                 unsigned seed) {
  if (first_size > max_size) return 0;
  std::memcpy(result, first, first_size);
  return current_fuzz_session()->mutate({result, max_size}, first_size,
                                        text_of(second, second_size), seed);
}
}
