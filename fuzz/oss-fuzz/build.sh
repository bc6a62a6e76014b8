#!/usr/bin/env bash
# Builds the project's fuzz targets into $OUT, for OSS-Fuzz and ClusterFuzzLite.
# usage: build.sh [TARGETS]
# WARPFUZZ_PREFIX names a warpfuzz that is built already.
# Licensed under the Apache License 2.0: http://www.apache.org/licenses/LICENSE-2.0
set -euo pipefail
# The services run a copy of this script, from the checkout.
[[ -e fuzz/oss-fuzz/build.sh ]] || cd "$SRC/warpfuzz"

if [[ -z ${WARPFUZZ_PREFIX:-} ]]; then
  WARPFUZZ_PREFIX=$WORK/warpfuzz
  # warpfuzz needs LLVM 22's compiler, and none of the sanitizers that are meant for the targets.
  env -u CC -u CXX -u CFLAGS -u CXXFLAGS \
    cmake -S . -B "$WARPFUZZ_PREFIX" -G Ninja -DWARPFUZZ_BUILD_TESTS=OFF -DWARPFUZZ_WERROR=OFF
  cmake --build "$WARPFUZZ_PREFIX"
fi

with_properties() {
  "$WARPFUZZ_PREFIX/bin/warpfuzz-oss-fuzz" "$@" -std=c++17 -Ikernels -Iproperties
}

# The PTX parser is ordinary host code, with an entry point of its own. Debian's libFuzzer needs
# libstdc++ even where the flags ask for libc++.
ptx_parser() {
  # shellcheck disable=SC2086 # The variables hold lists of flags.
  $CXX $CXXFLAGS -std=c++20 -Isrc fuzz/ptx_parser.cpp \
    src/compiler/ptx/{parser,scanner,amd_assembly,amd_arithmetic}.cpp \
    $LIB_FUZZING_ENGINE -static-libstdc++ -Wl,--as-needed -l:libstdc++.so.6 -o "$OUT/ptx_parser"
  cp fuzz/ptx_parser.dict "$OUT"
  printf '[libfuzzer]\nmax_len = 1024\n' >"$OUT/ptx_parser.options"
  zip -qjr "$OUT/ptx_parser_seed_corpus.zip" fuzz/seeds/ptx_parser
}

targets=("$@")
if (($# == 0)); then
  for source in fuzz/*_fuzzer.*; do targets+=("$(basename "${source%_fuzzer.*}")"); done
  targets+=(ptx_parser)
fi
shopt -s nullglob
for target in "${targets[@]}"; do
  sources=(fuzz/"$target"_fuzzer.* kernels/"$target"/*.{hip,cpp})
  case $target in
    dft) with_properties dft "${sources[@]}" -lfftw3 ;;
    dft_validator) with_properties dft_validator "${sources[@]}" kernels/dft/plan.cpp ;;
    ptx_parser) ptx_parser ;;
    *) with_properties "$target" "${sources[@]}" ;;
  esac
done
