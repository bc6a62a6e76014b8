#!/usr/bin/env bash
# A target that uses hiprtc carries the compiler, and what its library throws is a rejection.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
oss_fuzz_environment address
expect 2 'holds only letters' "$BUILD/bin/warpfuzz-oss-fuzz" fill.cpp
expect 2 'no such file: absent' "$BUILD/bin/warpfuzz-oss-fuzz" fill --corpus absent
succeed "$BUILD/bin/warpfuzz-oss-fuzz" fill "$CHECKOUT/tests/packaging/fill.cpp" -lhiprtc
move_out

with_size() { printf 'version = 1\nproperty = "fills"\n[draws]\nsize = %d\n' "$1" >"$1.case"; }
with_size 0 && with_size 8 && with_size 7
expect 0 'Executed 8.case' run_target fill 0.case 8.case
expect 1 'SUMMARY: WarpSanitizer: device-buffer-overflow fill.hip:' run_target fill 7.case
