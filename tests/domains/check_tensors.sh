#!/usr/bin/env bash
# A right copy between strided tensors passes, and each wrong one is found.
# usage: check_tensors.sh WARPFUZZ PROGRAM
# shellcheck source=../expect.sh
source "$(dirname "$0")/../expect.sh"
check=("$1" check "$2" --seed 1 --cases 300 --max-findings 1 --property)

succeed "${check[@]}" tensor_copies_between_layouts
expect 1 "SUMMARY: WarpSanitizer: device-buffer-overflow .* in .*copy_rows" "${check[@]}" tensor_gap_is_guarded
expect 1 "SUMMARY: WarpSanitizer: unwritten-output" "${check[@]}" tensor_must_be_written
