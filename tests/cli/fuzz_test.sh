#!/usr/bin/env bash
# `fuzz` and `corpus`, and the same program as an ordinary libFuzzer target.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

fuzz() { warpfuzz fuzz "$HOST" --seed 1 --property "$@"; }

# A second run starts from the corpus of the first, which `corpus` prunes.
expect 0 'cases? added to the corpus' fuzz validates --cases 3000
grown=$(count_cases corpus)
succeed fuzz validates --cases 3000 --corpus same_seed
same "$(ls same_seed/validates)" "$(ls corpus/validates)"
expect 0 "passed; $grown cases" warpfuzz check "$HOST" --property validates --cases 0
write_case corpus/validates/mine.case validates 'how = 0' 'size = 1'
write_case corpus/validates/0123456789abcdef.case validates 'how = 0' 'size = 3'
write_case more/again.case validates 'how = 0' 'size = 2'
expect 0 'validates: the corpus has' warpfuzz corpus "$HOST" --property validates --case more
[[ -e corpus/validates/mine.case ]] || fail "a case that was written by hand is gone"
[[ ! -e corpus/validates/0123456789abcdef.case ]] || fail "a case that adds nothing is kept"
(($(count_cases corpus) <= grown + 1 && $(count_cases corpus) > 5)) || fail "pruned to $(ls -R corpus)"

# The corpus keeps a case of each tag.
succeed fuzz has_classes --cases 2000 --corpus tagged
same "$(grep -rh '^class = ' tagged | sort -u | wc -l)" 20

# It goes on after a finding. Two jobs report each once.
expect 1 'two_faults on gfx90a: FAILED with 2 findings' fuzz two_faults --property passes \
  --cases 4000 --jobs 2
same "$(grep -c '^SUMMARY' <<<"$output")" 2
same "$(count_cases findings)" 2
says '^passes on gfx90a: passed; 40[0-9][0-9] cases'
says '^1 of 2 properties passed; FAILED: two_faults$'

expect 1 'd = 3735928542' fuzz three_keys --cases 20000 --max-findings 1

# A product of extents is steered past 2^31, and shrunk to the least that is.
expect 1 'property-failure' fuzz wraps --cases 20000 --max-findings 1
product=$(sed -n 's/^\(batch\|frames\|classes\) = //p' findings/wraps-* | paste -sd '*')
((product >= 1 << 31 && product < (1 << 31) + (1 << 21))) || fail "shrunk to $product"

expect 1 'property-failure' fuzz has_wide_rows --cases 50000 --max-findings 1

# A suppressed crash is no pass, and does not stall the search.
expect 1 'host-crash' fuzz mostly_crashes --cases 100 --max-findings 1 --findings crashes
succeed warpfuzz suppress "$HOST" --findings crashes -o known.txt
expect 0 'passed, with a suppressed finding' warpfuzz replay "$HOST" --case crashes --suppressions known.txt
expect 1 'stride = 1234567' fuzz mostly_crashes --cases 2000 --max-findings 1 --findings crashes \
  --suppressions known.txt
says 'host-crash-.* has only suppressed findings'
says ' [1-9][0-9]* discarded.*; [1-9][0-9]* met a suppressed finding'

# The status line is redrawn on a terminal.
expect 0 $'\r.*passes: 0 s, [0-9]+ cases' script -qec "warpfuzz fuzz $HOST --property passes --time 0.6s" \
  /dev/null

target=$(warpfuzz list "$HOST" -v 2>&1 | sed -n 's/ --warpfuzz-command .*//p')
mkdir inputs merged
expect 0 'Done 500 runs' "$target" --property=validates -runs=500 -seed=1 inputs corpus/validates
expect 0 'MERGE-OUTER: [1-9][0-9]* new files' "$target" --property=validates -merge=1 merged \
  corpus/validates
expect 1 'SUMMARY: WarpSanitizer: property-failure' "$target" "$(echo findings/wraps-*)"
expect 0 'Executed' "$target" --property=passes "$BUILD/bin/warpfuzz"
expect 1 'Test unit written' "$target" --property=too_wide -seed=1 -exact_artifact_path=crash
expect 1 'WarpSanitizer: property-failure' warpfuzz replay "$HOST" --case crash
expect 1 '^    width = 257' warpfuzz shrink "$HOST" --case crash -o crash.case
expect 0 'CRASH_MIN: .*minimize' "$target" -minimize_crash=1 -runs=200 -exact_artifact_path=less crash
expect 1 'WarpSanitizer: property-failure' "$target" less
expect 0 'Job 1 exited with exit code 0' "$target" --property=passes -jobs=2 -workers=1 -runs=100
expect 1 'WarpSanitizer: property-failure' "$target" --property=too_wide -fork=1
