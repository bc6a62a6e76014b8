#!/usr/bin/env bash
# One fault is one finding and two are two; what `suppress` writes of them; a saved case's verdict.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
readonly SAMPLE=$SAMPLES/identities.hip

check() { warpfuzz check "$SAMPLE" --seed 1 --property "$1" --findings "$1" "${@:2}"; }
full_reports() { grep -c '^SUMMARY' <<<"$output"; }
at() { place_of "$SAMPLE" "$1"; }

# each_line_silences_one PROPERTY COUNT: without any one line of the baseline, one finding is back.
each_line_silences_one() {
  expect 0 "added $2 suppression" warpfuzz suppress "$SAMPLE" --findings "$1" -o "$1.supp"
  local line lines
  mapfile -t lines < <(grep -v '^#' "$1.supp")
  for line in "${lines[@]}"; do
    grep -vxF "$line" "$1.supp" >others.supp
    expect 1 'FAILED with 1 finding;' check "$1" --cases 0 --suppressions others.supp
  done
}

# One line in two kernels is two findings in one group. Instances of a template are one kernel.
expect 1 'FAILED with 2 findings' check steps
says "^  device-buffer-overflow .*$(at fetch) in (for|back)ward_step"
says "^    likely of the same cause: device-buffer-overflow .*$(at fetch) in (for|back)ward_step"
same "$(full_reports) $(count_cases steps)" '1 2'
expect 1 'FAILED with 2 findings' warpfuzz replay "$SAMPLE" --case steps
same "$(full_reports)" 2
each_line_silences_one steps 2
holds steps.supp "^device-buffer-overflow line:.*$(at fetch) kernel:forward_step\$"

# So are two lines of one kernel that leave one buffer.
expect 1 'FAILED with 2 findings' check touches_ends --junit ends.xml
says 'likely of the same cause'
same "$(full_reports) $(count_cases touches_ends)" '1 2'

# But a kernel's dynamic shared memory holds all its arrays.
expect 1 'FAILED with 2 findings' check touches_tiles
same "$(full_reports)" 2

# A report says, once, which numbers of its case are not the values that the library got.
expect 1 '^"n" is shown as it was drawn, before its map$' check maps
says '^"listed" is shown by index'
same "$(grep -c '^"mapped" is shown as it was' <<<"$output") $(grep -c '^"plain"' <<<"$output")" '1 0'

# Two aborts, two throws and three bad launches, all through helpers.
expect 1 'FAILED with 7 findings' check uses_helpers
says "^  host-crash .* from .*$(at first_abort)\$"
same "$(count_cases uses_helpers)" 7
each_line_silences_one uses_helpers 7
holds uses_helpers.supp '^invalid-launch kernel:first limit:grid.x is zero$'

# The sign of the shift decides which side of the race is met first.
expect 1 'FAILED with 1 finding;' check rotates
says "^  shared-race .*$(at ring_write) and .*$(at ring_read)\$"
each_line_silences_one rotates 1

# A signature that is too long keeps its template arguments.
expect 1 '^SUMMARY: .* in spill<4, true>$' check spills --cases 1
says '#0 0x[0-9a-f]+ in spill<4, true> /'
says '^in the launch of spill<4, true> with'

expect 1 '#0 0x[0-9a-f]+ in Pipeline.*::finish /' check has_long_names --cases 1
says '^in the launch of run_pipeline'
never_says _ZN

# A missing C function may stand in a table, as long as it is not called.
expect 0 'passed; 100 cases' check handles
HALVES=1 expect 2 'a call to halve' check handles

expect 1 'FAILED with 1 finding;' check smooths
saved=$(echo smooths/*.case)
rerun() { check smooths --cases 0; }
expect 1 "$saved still fails\$" rerun
MENDED=1 expect 0 "$saved no longer fails on gfx90a: its fault is mended" rerun
NARROWED=1 expect 0 "$saved no longer fits the property.*: \"n\" must be .* from 8 to 64" rerun
never_says mended
ASSUMED=1 expect 0 "$saved no longer fits the property.* assumption" check smooths --cases 20
WARPFUZZ_OPTIONS=device-buffer-overflow=0 expect 0 "$saved was not judged" rerun

readonly GONE="$saved: its device-buffer-overflow is gone; it meets another finding:"
MENDED=1 RACY=1 expect 1 "$GONE shared-race" warpfuzz replay "$SAMPLE" --case "$saved"
[[ ! -e findings ]] || fail "replay wrote findings"
MENDED=1 RACY=1 expect 1 "$GONE shared-race" rerun
never_says 'still fails'
holds smooths/smooths-shared-race-*.case '^n = 1$'
RACY=1 expect 1 "$saved still fails, behind another finding: shared-race" rerun
says 'FAILED with 2 findings'
rm smooths/smooths-shared-race-*.case
MENDED=1 UNDERRUNS=1 expect 1 "$GONE device-buffer-overflow" rerun
same "$(count_cases smooths)" 2

# An edit above a fault moves its line, and so changes the first hash. The line's text still tells.
sed -i -E '1s/[0-9a-f]+ ([0-9a-f]+)$/00000000 \1/' "$saved"
holds "$saved" ' 00000000 '
expect 1 "$saved still fails\$" rerun
