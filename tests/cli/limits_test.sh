#!/usr/bin/env bash
# Limits of time hold, a search goes on behind a hang, and a run that judged nothing does not pass.
# The deadlines are many times what the commands need, and only prove that they end.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
readonly LIMITS=$SAMPLES/limits.cpp
succeed warpfuzz list "$LIMITS"
succeed warpfuzz list "$KERNELS"

run() { timeout -s KILL 120 warpfuzz "$1" "$LIMITS" --seed 1 --property "${@:2}"; }

for command in check fuzz; do
  rm -rf findings corpus
  expect 1 'FAILED with 2 findings' run "$command" blocks --timeout 1s --cases 300 --max-findings 2
  holds findings/blocks-hang-* '^width = 1$'
  holds findings/blocks-property-failure-* '^width = 50$'

  rm -rf findings corpus
  WARPFUZZ_OPTIONS=step_budget=20000000 expect 1 'FAILED with 2 findings' timeout -s KILL 120 \
    warpfuzz "$command" "$KERNELS" --seed 1 --property finds_the_tail --cases 2000 --max-findings 2
  says 'has spent its 20000000 steps'
  holds findings/finds_the_tail-device-buffer-overflow-* '^count = 2049$'
done

# A kernel that is long and ends is no hang, although one of another kernel is known.
rm -rf findings corpus
write_case corpus/counts_up/1.case counts_up 'endless = true'
write_case corpus/counts_up/2.case counts_up 'endless = false'
WARPFUZZ_OPTIONS=step_budget=100000000 expect 1 'FAILED with 1 finding;' \
  warpfuzz check "$KERNELS" --property counts_up --cases 0
rm -r findings corpus

write_case debugged.case debugs_itself
expect 1 'WarpSanitizer: hang' run replay debugs_itself --case debugged.case --timeout 1s
if grep -q '^no ptrace$' <<<"$output"; then echo 'skipped: ptrace is refused'; else says '^attached$'; fi

# Kernels load under a low limit on open files.
(ulimit -n 128 && expect 0 passed warpfuzz check "$KERNELS" --property leaks --cases 1)

# A large case may be slow, but not asleep.
expect 1 'WarpSanitizer: hang' run check blocks_when_large --timeout 1s --max-findings 1 --shrink-time 0
write_case large.case spins_when_large 'length = 67108864'
expect 2 'large.case is large, and was given up at --timeout' \
  run replay spins_when_large --case large.case --timeout 0.2s

expect 1 'shrank it in .* --shrink-time allows more' run check has_long_list --max-findings 1 \
  --shrink-time 0.3s

expect 1 'batch = 100000' run check draws_much --cases 40 --shrink-time 0
says 'given up and not judged: a case holds at most 1048576 values'
write_case much.case draws_much 'batch = 2000000'
expect 2 'much.case is not judged: a case holds at most' run replay draws_much --case much.case
write_case gaps.case has_gaps 'length = 2000000'
expect 2 'gaps.case is not judged: .* gaps' run replay has_gaps --case gaps.case
rm -r findings
write_case corpus/draws_much/long.case draws_much 'batch = 20000'
expect 0 'draws_much has cases of over 16,000 values' run fuzz draws_much --cases 0
rm -r corpus

expect 2 'spins_when_large on gfx90a judged no case: none ended in time' \
  run fuzz spins_when_large --time 0.3s --junit results.xml
same "$(xmllint --xpath 'string(//error/@type)' results.xml)" 'not judged'

write_case huge/numbers/huge.case numbers "count = $(((1 << 31) + 5))"
expect 2 'numbers on gfx90a judged no case: .*sampled launches' warpfuzz check "$KERNELS" \
  --property numbers --corpus huge --cases 0 --json results.json --sarif results.sarif
same "$(jq -r '"\(.exit_status) \(.properties[0].verdict)"' results.json)" '2 not judged'
same "$(jq '.runs[0].invocations[0].executionSuccessful' results.sarif)" false

expect 2 'warning: there is no corpus folder mistyped' run check prints --cases 0 --corpus mistyped
says 'prints on gfx90a: not judged'

# Replaying a corpus passes although one property has none, and names what it leaves out.
write_case cases/prints/one.case prints 'x = 1'
write_case cases/prints/TWO.CASE prints 'x = 2'
write_case cases/prints/three.case.txt prints 'x = 3'
write_case cases/comes_latter/one.case comes_later 'width = 1'
expect 0 'skipped 2 files not named \*.case: cases/prints/TWO.CASE, cases/prints/three.case.txt' \
  run check prints --property comes_later --cases 0 --corpus cases --junit results.xml
says 'no corpus of comes_later; .*: cases/comes_latter'
same "$(xmllint --xpath 'string(//testcase[skipped]/@name)' results.xml)" comes_later
expect 0 'skipped 2 files' run replay prints --case cases/prints
