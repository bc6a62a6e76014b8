#!/usr/bin/env bash
# Builds project/ in one style, as an archive and as a shared library, and runs both under the checks.
# usage: build_project.sh PREFIX STYLE
readonly PREFIX=$1 STYLE=$2 CC=$1/bin/warpfuzz-cc
HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
source "$HERE/../expect.sh"
cp "$HERE"/project/* .

with_make() {
  local make=(make NVCC="$CC" HIPCC="$CC" PLATFORM="$1")
  succeed "${make[@]}"
  succeed "${make[@]}" --question
  # The dependency file must name the real object and the header.
  expect 0 '-c scale.cu' "${make[@]}" --dry-run --what-if=gpu.hpp
}

# A device-only member of an archive, linked directly and after a separate device link.
with_relocatable() {
  local flags=("$@")
  succeed "$CC" "${flags[@]}" -Xcompiler -fPIC -DSEPARATE_STEP -c scale.cu
  succeed "$CC" "${flags[@]}" -Xcompiler -fPIC -c step.cu
  succeed ar rcs libscale.a scale.o step.o
  succeed "$CC" main.c -L. -lscale -o with_archive
  succeed "$CC" -dlink scale.o step.o -o linked.o
  succeed "$CC" -shared scale.o step.o linked.o -o libshared.so
  succeed "$CC" main.c "$PWD/libshared.so" -o with_shared
  # Device code that is missing is an error when it is reached.
  succeed "$CC" main.c scale.o -o incomplete
  expect 2 'unsupported.*(step|offset)' ./incomplete
}

case $STYLE in
  make_hip) with_make hip ;;
  make_cuda) with_make cuda ;;
  relocatable_hip) with_relocatable --offload-arch=gfx90a -fgpu-rdc ;;
  relocatable_cuda) with_relocatable -arch=sm_80 -rdc=true ;;
  *)
    succeed cmake -B build -G Ninja --toolchain "$PREFIX/lib/cmake/warpfuzz/toolchain.cmake" -DSTYLE="$STYLE"
    succeed cmake --build build --parallel 1
    cd build || exit
    ;;
esac

for program in with_archive with_shared; do
  expect 0 '^4 7 10$' "./$program"
  expect 1 'SUMMARY: WarpSanitizer: device-buffer-overflow /.*/scale.cu:7' "./$program" overrun
done
