// Measures how many new shapes of attention.hip go through hiprtc and run each second.
// usage: bench_hiprtc KERNEL_SOURCE [SHAPES]
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

namespace {

constexpr int kHeads = 2;
constexpr int kThreads = 64;
constexpr uint16_t kHalfOne = 0x3c00;

void require(bool holds, const std::string& problem) {
  if (holds) return;
  std::fprintf(stderr, "error: %s\n", problem.c_str());
  std::exit(1);
}
void check(hipError_t status) { require(status == hipSuccess, hipGetErrorString(status)); }
void check(hiprtcResult result) { require(result == HIPRTC_SUCCESS, hiprtcGetErrorString(result)); }

hipModule_t compile(const std::string& source, const std::vector<std::string>& macros) {
  std::vector<const char*> options;
  options.reserve(macros.size());
  for (const std::string& macro : macros) options.push_back(macro.c_str());
  hiprtcProgram program = nullptr;
  check(hiprtcCreateProgram(&program, source.c_str(), "attention.hip", 0, nullptr, nullptr));
  const hiprtcResult result = hiprtcCompileProgram(program, options.size(), options.data());
  size_t size = 0;
  check(hiprtcGetProgramLogSize(program, &size));
  std::string bytes(size, '\0');
  check(hiprtcGetProgramLog(program, bytes.data()));
  require(result == HIPRTC_SUCCESS, bytes);

  check(hiprtcGetCodeSize(program, &size));
  bytes.resize(size);
  check(hiprtcGetCode(program, bytes.data()));
  check(hiprtcDestroyProgram(&program));
  hipModule_t module = nullptr;
  check(hipModuleLoadData(&module, bytes.data()));
  return module;
}

// Every value is one, so every output, a weighted mean of values, must be one too.
void run_shape(const std::string& source, int shape) {
  const int queries = 1 + shape % 4;
  const int keys = 8 + shape;
  const int width = 8 + 2 * (shape % 7);
  hipModule_t module = compile(
      source, {"-DQUERIES=" + std::to_string(queries), "-DKEYS=" + std::to_string(keys),
               "-DWIDTH=" + std::to_string(width), "-DCAUSAL=" + std::to_string(shape % 2)});
  hipFunction_t attention = nullptr;
  check(hipModuleGetFunction(&attention, module, "attention"));

  const size_t count = size_t{kHeads} * queries * width;
  void* ones = nullptr;
  void* gains = nullptr;
  void* outputs = nullptr;
  void* log_sums = nullptr;
  check(hipMalloc(&ones, sizeof kHalfOne * kHeads * keys * width));
  check(hipMemsetD16(ones, kHalfOne, kHeads * keys * width));
  check(hipMalloc(&gains, sizeof(float) * width));
  check(hipMemset(gains, 0x3f, sizeof(float) * width));
  check(hipMalloc(&outputs, sizeof kHalfOne * count));
  check(hipMalloc(&log_sums, sizeof(float) * kHeads * queries));
  unsigned seed = shape;
  void* arguments[] = {&ones, &ones, &ones, &gains, &seed, &outputs, &log_sums};
  check(hipModuleLaunchKernel(attention, queries, kHeads, 1, kThreads, 1, 1, 0, nullptr, arguments,
                              nullptr));

  std::vector<uint16_t> result(count);
  check(hipMemcpyDtoH(result.data(), outputs, sizeof kHalfOne * count));
  require(result == std::vector<uint16_t>(count, kHalfOne), "the kernel's result is wrong");
  for (void* buffer : {ones, gains, outputs, log_sums}) check(hipFree(buffer));
  check(hipModuleUnload(module));
}

}  // namespace

int main(int argc, char** argv) {
  require(argc >= 2, "usage: bench_hiprtc KERNEL_SOURCE [SHAPES]");
  std::ifstream file(argv[1]);
  const std::string source(std::istreambuf_iterator<char>(file), {});
  const int shapes = argc > 2 ? static_cast<int>(std::strtol(argv[2], nullptr, 10)) : 20;
  require(!source.empty() && shapes > 0, "needs a source that can be read and at least one shape");

  run_shape(source, 0);  // On a machine's first run this one precompiles the headers.
  const auto start = std::chrono::steady_clock::now();
  for (int shape = 1; shape <= shapes; ++shape) run_shape(source, shape);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::printf("%d new shapes in %.2f s: %.1f shapes/s\n", shapes, seconds.count(),
              shapes / seconds.count());
}
