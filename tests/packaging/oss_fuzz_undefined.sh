#!/usr/bin/env bash
# build.sh under UndefinedBehaviorSanitizer: a planted fault is found, and recurs from the saved input.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
oss_fuzz_environment undefined
succeed patch -d src/warpfuzz -p1 -i "$CHECKOUT/tests/faults/beam_top_k_offset.patch"
succeed "$CHECKOUT/.clusterfuzzlite/build.sh" beam_decoder
move_out

readonly FINDING='SUMMARY: WarpSanitizer: shared-buffer-overflow .*kernels/'
expect 1 "$FINDING" run_target beam_decoder -seed=1 -runs=1000 -exact_artifact_path=saved
expect 1 "$FINDING" run_target beam_decoder saved
