#!/usr/bin/env bash
# With a workspace of over 2^31 words, every utterance's loss is judged and right, and offsets that
# are narrowed to int are found.
# usage: check_large_loss.sh WARPFUZZ FOLDER_OF_PROGRAMS
large=$(realpath "$(dirname "$0")/../../corpus/ctc_loss_matches_the_closed_form/offsets_past_2_31.case")
# shellcheck source=../expect.sh
source "$(dirname "$0")/../expect.sh"

expect 0 ": passed$" "$1" replay "$2/ctc_loss_fuzzer" --case "$large" --full
expect 1 "SUMMARY: WarpSanitizer: device-buffer-overflow" "$1" replay "$2/ctc_int_offsets" --case "$large"
