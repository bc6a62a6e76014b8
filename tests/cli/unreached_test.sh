#!/usr/bin/env bash
# What a search says of its own course: the lines that it missed, and the cases that a finding took.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

readonly SOURCE=$SAMPLES/unreached.hip
line_of() { grep -n "// $1" "$SOURCE" | cut -d: -f1; }
missed="$(line_of 'unreached: device'), $(line_of 'unreached: first')-$(line_of 'unreached: last')"

for command in check fuzz 'fuzz --jobs 2'; do
  # shellcheck disable=SC2086
  expect 0 '^Never reached:$' warpfuzz $command "$SOURCE" --property fills --seed 1 --cases 300
  says "unreached.hip: lines $missed, [0-9]+; kernels clear_wide\$"
done

for command in check fuzz; do
  expect 1 'found property-failure .* s and [0-9]+ cases?$' warpfuzz "$command" "$SOURCE" \
    --property fails --seed 1 --cases 5000 --max-findings 1 --findings "$command" --json result.json
  never_says 'Never reached'
  cases=$(jq '.properties[0].findings[0].after_cases' result.json)
  says " s and $cases cases?\$"
  says "FAILED with 1 finding; $cases cases? "
done

# A library's own files come before those of one that it bundles.
mkdir bundled
echo 'inline void unused() {}' >bundled/library.hpp
printf '%s\n' '#include <warpfuzz/warpfuzz.hpp>' '#include "bundled/library.hpp"' 'void own() {}' \
  'WARPFUZZ_PROPERTY(p, c) {}' >own.cpp
expect 0 '^Never reached:$' warpfuzz check own.cpp --cases 1 --sanitize none
same "$(tail -n 2 <<<"$output" | xargs)" 'own.cpp: lines 3 bundled/library.hpp: lines 1'
