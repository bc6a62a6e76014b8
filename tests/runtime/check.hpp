// What the runtime's tests share. They are built by warpfuzz-cc, where GoogleTest would cost
// seconds.
#pragma once

#include <cstdio>
#include <cstdlib>

#ifdef __CUDA__
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define BY_VENDOR(hip, cuda) cuda
#else
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define BY_VENDOR(hip, cuda) hip
#endif

// Its status is neither a finding's nor an error's.
inline void check(bool holds, const char* text, const char* file, int line) {
  if (holds) return;
  std::fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
  std::_Exit(3);
}

#define CHECK(...) check(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
#define OK(call) CHECK((call) == GPU(Success))
#define FAILS(call, error) CHECK((call) == GPU(error) && GPU(GetLastError)() == GPU(error))
