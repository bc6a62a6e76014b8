#!/usr/bin/env bash
# `check`: its counts, its seeds, acceptance rules, tags, and the stored cases that it starts from.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

check() { warpfuzz check "$HOST" --property "$@"; }
draws() { "$@" 2>&1 | grep '^drew'; }

expect 0 '^passes on gfx90a: passed; 100 cases .*100 accepted, 0 rejected, 0 discarded' \
  check passes --seed 1 --stats
says '% narrow'
says '^  width: .*<2\^12'
[[ ! -e findings && ! -e corpus ]] || fail "a clean check left files"

expect 0 'further repeats of that line are left out' check complains --seed 1
same "$(grep -c '^bad width$' <<<"$output") $(grep -c '^width [01]$' <<<"$output")" '10 20'
same "$(grep -c '^warpfuzz: compiling a kernel$' <<<"$output")" 100

# A finding's case lacks the draws that come after its failure, and is not stale for that.
write_case mended/late.case draws_late 'width = 5'
expect 0 'late.case no longer fails' check draws_late --findings mended --cases 0
never_says stale

RC_PARAMS='max_success=7' expect 0 'passed; 7 cases' check passes
same "$(RC_PARAMS='seed=5' draws check prints)" "$(draws check prints --seed 5)"
[[ $(draws check prints --seed 5) != "$(draws check prints --seed 6)" ]] || fail "the seed is idle"
RC_PARAMS='noshrink=1' expect 1 'property-failure' check too_wide --seed 1 --findings unshrunk
never_says 'shrank'

expect 1 property-failure check too_wide --cases 1000000000 --max-findings 1 --findings many

# A call is rejected by a status, an exception, abort, exit or assert.
expect 0 'passed; .* [1-9][0-9]* accepted, [1-9][0-9]* rejected, [1-9][0-9]* discarded' \
  check validates --seed 1 --cases 300
expect 1 'accepted none of its .* cases, so it tested nothing' check accepts_nothing --cases 10
expect 0 'the filter on "x" rejected' check picky --seed 1
expect 2 '"blank" is drawn from an empty range' check empty_range --seed 1

# Two faults fail one check, and each is shrunk on its own.
expect 1 'FAILED with 2 findings' check two_faults --seed 1
same "$(cat findings/two_faults-* | grep '^x = ' | sort | xargs)" 'x = -30 x = 70'
says '^Tag: low'
says '^  property-failure .*host.cpp:[0-9]+ \[low\]$'

# A fault that two properties meet is reported once, with the case that is in its file.
expect 1 'it is the finding of shared/also_too_wide-' check also_too_wide --property also_too_wide_again \
  --seed 1 --findings shared
same "$(grep -c '^SUMMARY' <<<"$output")" 1
says 'also_too_wide_again on gfx90a: FAILED with 1 finding'

expect 1 'depends on earlier cases' check remembers --seed 1
expect 1 'type = "float"' check narrows --seed 1
holds findings/narrows-* '^x = 16777216$'

# The report's replay command and regression test both work.
rm -r findings
finds check "$HOST" too_wide property-failure 'width = 257'
holds "$saved" '^rows = 1$'
says '^WARPFUZZ_REGRESSION\(too_wide, R"case\($'
expect 1 '<b>1 & more</b>' eval "$(sed -n 's/^Replay: *//p' <<<"$output")"
expect 1 'the regression at .*host.cpp:[0-9]+ fails' check regressed --cases 0

# Saved findings come first.
expect 1 "$saved still fails" check too_wide --cases 0
sed -i 's/width = 257/width = 256/' "$saved"
expect 0 "$saved no longer fails" check too_wide --cases 0

# A stale corpus is adapted, where `replay` refuses it.
write_case corpus/passes/renamed.case passes 'rows = 2' 'columns = 3'
write_case corpus/passes/too_large.case passes 'rows = 5000' 'width = 1' 'padded = false' 'in = []'
expect 0 'passed; 2 cases' check passes --cases 0
says 'renamed.case.*: adapted a stale case'
says 'too_large.case:4: adapted a stale case: "rows" must be an integer from 1 to 1024, not 5000'
expect 2 '"columns" is not a draw' warpfuzz replay "$HOST" --case corpus/passes/renamed.case
