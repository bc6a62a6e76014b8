#!/usr/bin/env bash
# No command loses a user's files: `corpus` removes one only on full evidence.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

cat >kernel.hip <<'END'
#include <hip/hip_runtime.h>
__global__ void classify(int* out, int n) {
  if (n % 3 == 0) *out = 1;
  if (warpSize == 32 && n % 5 == 0) *out = 2;
}
void run(int* out, int n) { classify<<<1, 1>>>(out, n); }
END
echo 'int helper(int n) { return n; }' >helper.cpp
echo 'extern const int table[] = {1, 2};' >table.cpp
cat >property.cpp <<'END'
#include <warpfuzz/warpfuzz.hpp>
void run(int*, int);
int helper(int);
WARPFUZZ_PROPERTY(p, c) {
  run(c.scratch<int>("out", 1).data(), helper(c.draw("n", warpfuzz::integers(1, 1000))));
}
END
succeed warpfuzz-cc -c kernel.hip -o plain_kernel.o
succeed warpfuzz-cc -c -fPIC helper.cpp table.cpp
succeed warpfuzz-cc -c -fsanitize=fuzzer-no-link kernel.hip property.cpp
succeed warpfuzz-cc -c -fsanitize=fuzzer-no-link helper.cpp -o covered_helper.o
succeed ar rc libparts.a kernel.o helper.o
succeed g++ -shared helper.o -o libhelper.so
succeed warpfuzz-cc -fsanitize=fuzzer kernel.o helper.o property.o -o program

# Cases under names such as `fuzz` gives, all of which reach the same code.
spare() { printf 'corpus/p/%016x.case' "$1"; }
for n in 1 2 4 7 8; do write_case "$(spare $n)" p "n = $n"; done

lacks() {
  expect 2 "^error: corpus needs coverage, and there is none of $1\$" warpfuzz corpus "${@:2}"
  same "$(count_cases corpus)" 5
  expect 0 "^warning: no coverage guides the search through $1\$" warpfuzz fuzz "${@:2}" --cases 1 \
    --corpus other
}
lacks 'plain_kernel.o, the device code of kernel.hip' plain_kernel.o covered_helper.o property.o
lacks 'libparts.a\[helper.o\]' property.o libparts.a
lacks libhelper.so kernel.o property.o libhelper.so
lacks helper.o ./program

echo '# This once overran.' >>"$(spare 4)"
sed -i '1a arch = "gfx1030"' "$(spare 7)"
sed -i 's/^property = .*/property = "another"/' "$(spare 8)"
expect 0 '2 removed; 1 kept for other targets' warpfuzz corpus kernel.o covered_helper.o table.o property.o
for n in 4 7 8; do [[ -e $(spare $n) ]] || fail "$(spare $n) is gone"; done

# A case stays if any of the command's targets needs it.
rm -r corpus
for n in 1 2 5; do write_case "$(spare $n)" p "n = $n"; done
expect 0 'the corpus has 2 cases' warpfuzz corpus kernel.hip covered_helper.o property.o \
  --offload-arch gfx1030,gfx90a
same "$(grep -h '^n = ' corpus/p/* | sort | xargs)" 'n = 1 n = 5'

# A code object that a case loads counts if it has coverage, as those of hiprtc and Triton do.
cat >loader.hip <<'END'
#include <hip/hip_runtime.h>
#include <warpfuzz/warpfuzz.hpp>
WARPFUZZ_PROPERTY(p, c) {
  int n = c.draw("n", warpfuzz::integers(1, 1000));
  int* out = c.scratch<int>("out", 1).data();
  void* arguments[] = {&out, &n};
  hipModule_t module;
  hipFunction_t kernel;
  (void)hipModuleLoad(&module, "loaded.co");
  (void)hipModuleGetFunction(&kernel, module, "_Z8classifyPii");
  (void)hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
}
END
rm -r corpus
for n in 1 2 3; do write_case "$(spare $n)" p "n = $n"; done
succeed warpfuzz-cc --genco kernel.hip -o loaded.co
expect 2 'none of the device code that p loads as it runs' warpfuzz corpus loader.hip
succeed warpfuzz-cc --genco --device-coverage kernel.hip -o loaded.co
expect 0 'the corpus has 2 cases' warpfuzz corpus loader.hip
same "$(grep -h '^n = ' corpus/p/* | sort | xargs)" 'n = 1 n = 3'
succeed warpfuzz check loader.hip --cases 0
never_says 'kernel.hip: lines'

# A forgotten value takes the next file for the output.
expect 2 'the output would overwrite kernel.hip' warpfuzz check --junit kernel.hip property.cpp
expect 2 'the output would overwrite helper.cpp' warpfuzz shrink ./program --case corpus -o helper.cpp
holds kernel.hip __global__
