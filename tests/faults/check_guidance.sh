#!/usr/bin/env bash
# Feedback from device code must lead fuzzing to a fault that as many random cases miss.
# usage: check_guidance.sh WARPFUZZ PROGRAM
# shellcheck source=../expect.sh
source "$(dirname "$0")/../expect.sh"
readonly CASES=5000

expect 0 "passed; $CASES cases" "$1" check "$2" --seed 1 --cases $CASES
expect 1 "WarpSanitizer: device-buffer-overflow" "$1" fuzz "$2" --seed 1 --cases $CASES --max-findings 1
for draw in "first = 271828182" "second = -314159265" "third = 161803398"; do
  expect 0 "^$draw\$" cat findings/*.case
done
