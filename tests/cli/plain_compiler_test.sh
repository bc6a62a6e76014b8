#!/usr/bin/env bash
# A property of host code builds with the system's C++ compiler, and without a GPU header.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

cat >plain.cpp <<'END'
#include <warpfuzz/warpfuzz.hpp>
WARPFUZZ_PROPERTY(is_narrow, c) {
  WARPFUZZ_CHECK(c.draw("width", warpfuzz::extent(1, 1 << 16)) <= 256);
}
END
succeed g++ -std=c++17 -g -Wall -Wextra -Werror -I"$SAMPLES/../../../include" plain.cpp -o plain \
  -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lwarpfuzz-main -lwarpfuzz-engine -lwarpfuzz-gpu -lrapidcheck
expect 1 'SUMMARY: WarpSanitizer: property-failure .*plain.cpp:3' ./plain --seed 1
holds findings/*.case '^width = 257$'
expect 1 'width = 257' eval "$(sed -n 's/^Replay: *//p' <<<"$output")"
expect 1 'still fails' warpfuzz check ./plain
