#!/usr/bin/env bash
# A suppressed fault must not hide the next one, in the same case or in the search.
# usage: check_suppression.sh WARPFUZZ PROGRAM
# shellcheck source=../expect.sh
source "$(dirname "$0")/../expect.sh"
readonly FIRST="SUMMARY: WarpSanitizer: shared-buffer-overflow .*lattice.hpp"
readonly SECOND="SUMMARY: WarpSanitizer: device-buffer-overflow .*forward.hpp"

cat >both.case <<'END'
version = 1
property = "ctc_loss_runs_clean"

[draws]
frames = 2
classes = 2
input_lengths = { at_least = 2 }
label_lengths = { at_least = 1 }
END
echo "shared-buffer-overflow function:may_skip_to" >known.supp

expect 1 "$FIRST" "$1" replay "$2" --case both.case
expect 1 "$SECOND" "$1" replay "$2" --case both.case --suppressions known.supp
expect 1 "$SECOND" "$1" fuzz "$2" --property ctc_loss_runs_clean --seed 1 --cases 100000 \
  --max-findings 1 --suppressions known.supp
if grep -q "$FIRST" <<<"$output"; then fail "the suppressed fault was reported:"$'\n'"$output"; fi
