#!/usr/bin/env bash
# warpfuzz-cc in the place of nvcc: code that nvcc takes and clang alone does not.
readonly CC=$1
source "$(dirname "${BASH_SOURCE[0]}")/../expect.sh"

cat >dialect.cu <<'END'
#include <cublas_v2.h>
#include <cstdio>
using namespace std;
static_assert(__CUDACC_VER_MAJOR__ >= 11);
template <class F> __global__ void apply(F f) { f(threadIdx.x); }
extern "C" int run(int argc) {
  const size_t count = min(size_t{2}, argc + 5L);
  const dim3 block{count, 1, 1};
  float* values = nullptr;
  cudaMallocManaged(&values, count * sizeof(float));
  values[0] = max(argc, 3u);
  values[1] = rsqrtf(0.25f) + min(1.f, 2.0);
  apply<<<1, block>>>([=] __device__(int i) { __stcs(values + i, __ldca(values + i) + i); });
  cudaDeviceSynchronize();
  printf("%g %g\n", values[0], values[1]);
  cublasHandle_t handle = nullptr, other = nullptr;
  if (argc == 3) return cublasSetStream(handle, nullptr);
  if (cublasCreate(&handle) || cublasCreate(&other) || !handle || handle == other) return 3;
  if (cublasSetStream(handle, nullptr) || cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH)) return 4;
  return argc > 1 ? cublasSscal(handle, 1, values, values, 1) : cublasDestroy(handle);
}
END
echo 'int run(int); int main(int argc, char** argv) { return run(argc); }' >main.c
echo '--expt-extended-lambda -arch=sm_87 --compiler-options -fPIC' >nvcc.options
expect 0 'building for sm_80 in place of sm_87' \
  "$CC" --options-file nvcc.options --shared dialect.cu -lcublas -o libdialect.so
succeed "$CC" main.c "$PWD/libdialect.so" -o program
expect 0 '^3 4$' ./program
expect 2 'unsupported: a call to cublasSscal_v2, from cuBLAS' ./program blas
grep -q 'dialect.cu:20' <<<"$output" || fail "the call's line is not named: $output"
expect 2 'cublasSetStream_v2, from cuBLAS, with a null handle' ./program no handle

# nvcc reads these headers of the C library for every source.
echo 'bool is_late(float x) { return isnan(x) || isinf(x) || clock() > time(0); }' >implied.cu
succeed "$CC" -c implied.cu

# nvcc needs no `template` or `typename` before a dependent name, in a header or in a macro.
mkdir traits
cat >traits/traits.cuh <<'END'
namespace library {
template <class T> struct Traits {
  template <int N> __device__ static int add(int a, int b) { return a + b + N; }
  template <int N> __device__ int times(int a) const { return N * a; }
  template <class U> struct Same { using Type = U; };
  struct Plain { __device__ Plain(int, int) {} };
};
}
#define TWICE(x) traits->times<N>(x)
template <class T, int N> __device__ int compute(const library::Traits<T>* traits, int* out) {
  typename library::Traits<T>::Same<int>::Type sum = library::Traits<T>::add<N>(1, 2);
  library::Traits<T>::add<N>(
      sum, sum);
  library::Traits<T>::Plain(sum, sum);
  return TWICE(sum) + out[1];
}
END
cat >keyword.cu <<'END'
#include <cstdio>
#include "traits/../traits/traits.cuh"
__global__ void kernel(int* out) { library::Traits<float> traits; *out = compute<float, 2>(&traits, out); }
int main(int argc, char**) {
  int* out = nullptr;
  cudaMallocManaged(&out, (3 - argc) * sizeof(int));
  kernel<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  printf("%d\n", *out);
}
END
cp traits/traits.cuh original.cuh
succeed "$CC" -MD -c keyword.cu
succeed cmp traits/traits.cuh original.cuh
expect 0 'traits/traits.cuh' cat keyword.d
succeed "$CC" keyword.o -o keyword
expect 0 '^10$' ./keyword
expect 1 'buffer-overflow .*traits/traits.cuh:15' ./keyword short

# nvcc lets a deduction guide be for one side only. CUB of CUDA 13.2 includes such guides.
cat >guides.cu <<'END'
#include <cstdio>
#define ON_HOST __host__
template <class T> struct Box {
  template <class U> __host__ __device__ Box(U from) : value(from) {}
  T value;
};
ON_HOST Box(float)
    -> Box<int>;
__device__ Box(double) -> Box<long>;
__global__ void halve() { printf("%ld\n", Box(7.5).value / 2); }
int main() {
  halve<<<1, Box(1.5f).value>>>();
  return cudaDeviceSynchronize();
}
END
succeed "$CC" guides.cu -o guides
expect 0 '^3$' ./guides
printf '%s\n' 'template <class T> struct S { S(T); };' 'template <class T> __global__ S(T) -> S<T>;' >wrong.cu
expect 2 'deduction guides' "$CC" -c wrong.cu
! grep -q '__device__ __host__' <<<"$output" || fail "the guide is mended again and again: $output"

# nvcc takes a macro that expands to a pragma, and looks into a dependent base class.
cat >lenient.cu <<'END'
#define UNROLL #pragma unroll
#define ROLLED #pragma unroll 1  // Keeps the code small.
template <class T> struct Base { __device__ static T twice(T x) { return 2 * x; } };
template <class T> struct Derived : Base<T> {
  __device__ T sum(T total) const {
    UNROLL
    for (int i = 0; i < 3; ++i) total += twice(T(i));
    ROLLED
    for (int i = 0; i < 3; ++i) total += i;
    return total;
  }
};
__global__ void kernel() { printf("%d\n", Derived<int>().sum(1)); }
int main() { kernel<<<1, 1>>>(); return cudaDeviceSynchronize(); }
END
succeed "$CC" lenient.cu -o lenient
expect 0 '^10$' ./lenient

# nvcc takes a register with a single % in inline PTX, and has nan() for the device.
cat >registers.cu <<'END'
#include <cstdio>
#define READ(name, to) asm("mov.u32 %0, %" #name ";" : "=r"(to))
__global__ void stamp(const char* tag) {
  unsigned long long time;
  unsigned lane, sum, width;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(time));
  asm("mov.u32 %0, %laneid; mov.u32 %1, %tid.x; add.u32 %1, %1, %0;" : "=r"(lane), "=r"(sum));
  READ(ntid.x, width);
  if (lane == 3) printf("%u %u %u %d %d\n", lane, sum, width, isnan(nan("")), isnan(nanf(tag)));
}
int main() {
  stamp<<<1, 5>>>(nullptr);
  return cudaDeviceSynchronize();
}
END
succeed "$CC" registers.cu -o registers
expect 0 '^3 6 5 1 1$' ./registers

# Each lane reads its neighbour's element before any lane writes. Separate linking keeps the flag.
cat >rotate.cu <<'END'
#include <cstdio>
__managed__ int ring[4] = {1, 2, 3, 4};
__global__ void rotate() { ring[threadIdx.x] = ring[(threadIdx.x + 3) % 4]; }
int main() {
  rotate<<<1, 4>>>();
  cudaDeviceSynchronize();
  printf("%d %d %d %d\n", ring[0], ring[1], ring[2], ring[3]);
}
END
succeed "$CC" --lockstep -dc rotate.cu
succeed "$CC" rotate.o -o rotate
expect 1 'WarpSanitizer: global-race' ./rotate
expect 0 '^4 1 2 3$' env WARPFUZZ_OPTIONS=global-race=0 ./rotate
