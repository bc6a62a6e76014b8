#include "jit/library.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <utility>

#include "support/error.hpp"
#include "support/files.hpp"

namespace warpfuzz::jit {
namespace {

// The dynamic linker takes two libraries with one path for the same, and descriptors are reused.
// So each load spells the path differently, with the bits of a count as steps that go nowhere.
std::string unique_path_of(int descriptor) {
  static std::atomic<uint64_t> loads = 0;
  std::string path = "/proc/self/fd/";
  for (uint64_t bits = ++loads; bits != 0; bits >>= 1) path += (bits & 1) != 0 ? "./" : "/";
  return path + std::to_string(descriptor);
}

}  // namespace

Library open_library(std::string_view bytes) {
  // A debugger opens the library's path too, and under a low number would wait on its own pipe.
  constexpr int kFirstDescriptor = 200;
  int descriptor = memfd_create("warpfuzz-module", MFD_CLOEXEC);
  // The limit on open files may be lower.
  if (const int high = fcntl(descriptor, F_DUPFD_CLOEXEC, kFirstDescriptor); high >= 0)
    close(std::exchange(descriptor, high));
  if (descriptor < 0 || write_all(descriptor, bytes) != 0)
    throw UsageError("cannot load a module: out of memory or files");
  void* library = dlopen(unique_path_of(descriptor).c_str(), RTLD_NOW | RTLD_LOCAL);
  close(descriptor);
  return library == nullptr ? Library() : Library(library, dlclose);
}

}  // namespace warpfuzz::jit
