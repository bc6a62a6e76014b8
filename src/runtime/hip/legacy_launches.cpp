// The launch that is put together call by call, as clang's -fno-hip-new-launch-api still emits.
#include <algorithm>
#include <vector>

#include "runtime/launches.hpp"
#include "runtime/registry.hpp"

namespace warpfuzz::runtime {
namespace {

// AMD's GPUs take no more than this.
constexpr size_t kMaxArgumentBytes = 4096;
thread_local std::vector<char> argument_buffer;

}  // namespace

extern "C" {

Status hipConfigureCall(dim3 grid, dim3 block, size_t shared_bytes, Stream stream) {
  argument_buffer.clear();
  return __hipPushCallConfiguration(grid, block, shared_bytes, stream);
}

Status hipSetupArgument(const void* argument, size_t bytes, size_t offset) {
  if (argument == nullptr || bytes > kMaxArgumentBytes || offset > kMaxArgumentBytes - bytes) {
    return fail(kInvalidValue);
  }
  argument_buffer.resize(std::max(argument_buffer.size(), offset + bytes));
  std::copy_n(static_cast<const char*>(argument), bytes, argument_buffer.data() + offset);
  return kSuccess;
}

Status hipLaunchByPtr(const void* function) {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
  Stream stream = nullptr;
  RETURN_IF_FAILED(__hipPopCallConfiguration(&grid, &block, &shared_bytes, &stream));
  const abi::Kernel* kernel = kernel_at(function);
  std::vector<void*> arguments;
  if (kernel != nullptr) arguments = unpack_arguments(*kernel, argument_buffer);
  return launch(kernel, config_of(grid, block, shared_bytes), arguments.data(), stream);
}

}  // extern "C"
}  // namespace warpfuzz::runtime
