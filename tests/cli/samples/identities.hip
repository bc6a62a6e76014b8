// Faults that are easy to take for one another, or to count twice. A comment "fault:" names a line
// that a test expects in a report.
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <stdexcept>
#include <utility>
#include <warpfuzz/warpfuzz.hpp>

namespace wf = warpfuzz;

// No source defines it.
extern "C" int halve(int);

namespace {

template <class T>
__device__ __forceinline__ T fetch(const T* from) {
  return *from;  // fault: fetch
}

template <class T>
__global__ void forward_step(const T* in, T* out) {
  *out = fetch(in + 1);
}
__global__ void backward_step(const float* in, float* out) { *out = fetch(in - 1); }

[[noreturn]] __attribute__((noinline)) void give_up() { std::abort(); }

inline void require(bool holds) {
  if (!holds) throw std::invalid_argument("a requirement failed");
}

template <class Kernel>
void start(Kernel kernel, dim3 grid, dim3 block = 32) {
  kernel<<<grid, block>>>();
}
__global__ void first() {}
__global__ void second() {}

__global__ void rotate_rounds(int* out, int shift) {
  __shared__ int ring[64];
  const int t = threadIdx.x;
  for (int round = 0; round < 2; ++round) {
    ring[t] = t + round;  // fault: ring_write
    __syncthreads();
    const bool inside = t + shift >= 0 && t + shift < 64;
    out[round * 64 + t] = inside ? ring[t + shift] : 0;  // fault: ring_read
  }
}

__global__ void touch_both_ends(float* out, bool front) {
  if (front) out[-1] = 0;
  if (!front) out[1] = 1;
}

__global__ void touch_two_tiles(bool front) {
  extern __shared__ float tiles[];
  if (front) tiles[-1] = 0;
  if (!front) tiles[2] = 1;
}

__global__ void smooth(float* out, int n, bool races, bool overruns, bool underruns) {
  __shared__ float cell;
  if (races) cell = threadIdx.x;
  __syncthreads();
  if (overruns && n == 1) out[n] = 0;
  if (underruns) out[-1] = 0;
}

using U = unsigned long long;
template <int Rows, bool Fused>
__global__ void spill(float* out, U, U, U, U, U, U, U, U, U, U) {
  out[Rows] = Fused;
}

// Their mangled names have over 1,024 characters.
template <class Tiles>
struct Pipeline {
  __device__ static void finish(float* out) { out[4] = 0; }
};
template <class Tiles>
__global__ void run_pipeline(float* out) {
  Pipeline<Tiles>::finish(out);
}

int twice(int x) { return 2 * x; }

// Each of these variables stands for an edit of the source, which would take another build.
bool is_set(const char* name) { return std::getenv(name) != nullptr; }

}  // namespace

int (*handlers[])(int) = {twice, halve};

WARPFUZZ_PROPERTY(steps, c) {
  float* const in = c.upload<float>("in", {1}).data();
  float* const out = c.scratch<float>("out", 1).data();
  const int path = c.draw("path", wf::integers(0, 2));
  if (path == 0) forward_step<<<1, 1>>>(in, out);
  if (path == 1) forward_step<<<1, 1>>>(reinterpret_cast<int*>(in), reinterpret_cast<int*>(out));
  if (path == 2) backward_step<<<1, 1>>>(in, out);
}

WARPFUZZ_PROPERTY(uses_helpers, c) {
  const int path = c.draw("path", wf::integers(0, 7));
  if (path == 1) give_up();  // fault: first_abort
  if (path == 2) give_up();
  require(path != 3);
  require(path != 4);
  if (path == 5) start(first, 0);
  if (path == 6) start(second, 0);
  if (path == 7) start(second, 1, 2048);
}

WARPFUZZ_PROPERTY(rotates, c) {
  rotate_rounds<<<1, 64>>>(c.scratch<int>("out", 128).data(), c.draw("shift", wf::integers(-3, 3)));
}

WARPFUZZ_PROPERTY(touches_ends, c) {
  touch_both_ends<<<1, 1>>>(c.scratch<float>("out", 1).data(), c.draw("front", wf::booleans()));
}

WARPFUZZ_PROPERTY(touches_tiles, c) {
  touch_two_tiles<<<1, 1, 2 * sizeof(float)>>>(c.draw("front", wf::booleans()));
}

WARPFUZZ_PROPERTY(maps, c) {
  const auto negated = wf::map(wf::integers(1, 9), [](int n) { return -n; });
  for (int i = 0; i < 2; ++i) c.input<int>("mapped", 1, negated);
  c.input<int>("plain", 1, wf::integers(1, 9));
  c.values<int>("listed", 1, wf::element_of({5, 7}));
  WARPFUZZ_CHECK(c.draw("n", negated) > 0);
}

WARPFUZZ_PROPERTY(smooths, c) {
  const int n = c.draw("n", wf::extent(is_set("NARROWED") ? 8 : 1, 64));
  c.assume(n > 1 || !is_set("ASSUMED"));
  smooth<<<1, 2>>>(c.scratch<float>("out", n).data(), n, is_set("RACY"), !is_set("MENDED"),
                   is_set("UNDERRUNS"));
}

WARPFUZZ_PROPERTY(spills, c) {
  float* const out = c.scratch<float>("out", 4).data();
  spill<2, false><<<1, 1>>>(out, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  spill<4, true><<<1, 1>>>(out, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
}

WARPFUZZ_PROPERTY(has_long_names, c) {
  run_pipeline<std::make_index_sequence<300>><<<1, 1>>>(c.scratch<float>("out", 4).data());
}

WARPFUZZ_PROPERTY(handles, c) {
  const int x = c.draw("x", wf::integers(0, 9));
  WARPFUZZ_CHECK(handlers[is_set("HALVES") ? 1 : 0](x) == x + x);
}
