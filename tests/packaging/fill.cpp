// A library that compiles a kernel for each size, and overruns its output when the size is odd.
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include <stdexcept>
#include <string>
#include <warpfuzz/warpfuzz.hpp>

namespace {

constexpr const char* kSource = R"(
extern "C" __global__ void fill(int* out) {
  for (int i = 0; i < SIZE; i += 2) out[i] = out[i + 1] = 1;
})";

void fill(int* out, int size) {
  if (size == 0) throw std::invalid_argument("the size is " + std::to_string(size));
  const std::string definition = "-DSIZE=" + std::to_string(size);
  const char* options[] = {definition.c_str()};
  hiprtcProgram program = nullptr;
  hiprtcCreateProgram(&program, kSource, "fill.hip", 0, nullptr, nullptr);
  const bool compiled = hiprtcCompileProgram(program, 1, options) == HIPRTC_SUCCESS;
  size_t bytes = 0;
  (compiled ? hiprtcGetCodeSize : hiprtcGetProgramLogSize)(program, &bytes);
  std::string result(bytes, '\0');
  (compiled ? hiprtcGetCode : hiprtcGetProgramLog)(program, result.data());
  hiprtcDestroyProgram(&program);
  WARPFUZZ_CHECK(compiled) << result;

  hipModule_t module = nullptr;
  hipFunction_t kernel = nullptr;
  void* arguments[] = {static_cast<void*>(&out)};
  (void)hipModuleLoadData(&module, result.data());
  (void)hipModuleGetFunction(&kernel, module, "fill");
  (void)hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
  (void)hipModuleUnload(module);
}

}  // namespace

WARPFUZZ_PROPERTY(fills, c) {
  const int size = c.draw("size", warpfuzz::extent(0, 100));
  const auto out = c.output<int>("out", size);
  WARPFUZZ_CHECK(c.attempt([&] { fill(out.data(), size); }).accepted_iff(size > 0));
}
