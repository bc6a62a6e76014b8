// What every entry point of these libraries returns.
#pragma once

namespace kernels {

enum class Status {
  kSuccess,
  kInvalidArgument,
  kUnimplemented,  // The request makes sense, but the library has no kernel for it.
  kTooLarge,       // A size or an offset in bytes would not fit in 63 bits.
  kDeviceError,
};

}  // namespace kernels
