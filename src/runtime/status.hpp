// How entry points return: every failure is also kept as the calling thread's last error.
#pragma once

#include "runtime/vendor.hpp"

namespace warpfuzz::runtime {

Status fail(Status error);

inline Status require(bool condition, Status error = kInvalidValue) {
  return condition ? kSuccess : fail(error);
}

// Stores a result through the caller's pointer, which must not be null.
template <class Result, class Value>
Status give(Result* result, const Value& value) {
  if (result == nullptr) return fail(kInvalidValue);
  *result = value;
  return kSuccess;
}

// There is one device, and its number is zero.
inline Status check_device(int device) { return require(device == 0, kInvalidDevice); }

// Ends the run with the name of a feature and the line that asked for it.
[[noreturn]] void unsupported(const char* feature);

}  // namespace warpfuzz::runtime

#define RETURN_IF_FAILED(call)                                \
  do {                                                        \
    const warpfuzz::runtime::Status status = (call);          \
    if (status != warpfuzz::runtime::kSuccess) return status; \
  } while (false)
