#!/usr/bin/env bash
# Adds what warpfuzz needs to OSS-Fuzz's Ubuntu 24.04 image. That image's own LLVM has neither the
# GPU back ends nor its CMake files, so LLVM 22 comes from LLVM's packages.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive

curl -fsS https://apt.llvm.org/llvm-snapshot.gpg.key -o /etc/apt/trusted.gpg.d/llvm.asc
echo 'deb https://apt.llvm.org/noble/ llvm-toolchain-noble-22 main' >/etc/apt/sources.list.d/llvm.list
apt-get update
apt-get install -y --no-install-recommends \
  clang-22 lld-22 llvm-22 llvm-22-dev libclang-rt-22-dev libc++-22-dev libc++abi-22-dev \
  g++ ninja-build pkgconf zip \
  libamdhip64-dev librapidcheck-dev libtomlplusplus-dev nlohmann-json3-dev libfftw3-dev
