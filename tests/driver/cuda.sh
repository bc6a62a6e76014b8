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
  cublasHandle_t handle;
  return argc > 1 ? cublasCreate(&handle) : 0;
}
END
echo 'int run(int); int main(int argc, char** argv) { return run(argc); }' >main.c
echo '--expt-extended-lambda -arch=sm_86 --compiler-options -fPIC' >nvcc.options
expect 0 'building for sm_80 in place of sm_86' \
  "$CC" --options-file nvcc.options --shared dialect.cu -lcublas -o libdialect.so
succeed "$CC" main.c "$PWD/libdialect.so" -o program
expect 0 '^3 4$' ./program
expect 2 'unsupported: a call to cublasCreate_v2, from cuBLAS' ./program blas
grep -q 'dialect.cu:17' <<<"$output" || fail "the call's line is not named: $output"

# nvcc reads these headers of the C library for every source.
echo 'bool is_late(float x) { return isnan(x) || isinf(x) || clock() > time(0); }' >implied.cu
succeed "$CC" -c implied.cu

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
