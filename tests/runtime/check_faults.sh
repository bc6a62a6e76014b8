#!/usr/bin/env bash
# Runs each fault of faults.hpp, and the settings that change how a run ends.
# usage: check_faults.sh PROGRAM
set -uo pipefail
program=$1
faults=$(dirname "$0")/faults.hpp
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
failures=0

# usage: expect OPTIONS FAULT STATUS PATTERN...
expect() {
  local output status
  output=$(WARPFUZZ_OPTIONS=$1 "$program" "$2" 2>&1)
  status=$?
  local good=$((status == $3))
  for pattern in "${@:4}"; do grep -qE -- "$pattern" <<<"$output" || good=0; done
  grep -qE '^ +#.*(libwarpfuzz|warpfuzz::|__device_stub__)' <<<"$output" && good=0
  ((good)) && return
  printf 'FAILED: %s gave %s and\n%s\n' "$*" "$status" "$output"
  failures=$((failures + 1))
}

while read -r line name status text; do
  summary=SUMMARY
  ((status == 1)) || summary='^ +#0'
  expect "" "$name" "$status" "(ERROR|error).*$text" "$summary.*faults.hpp:$line:"
done < <(grep -n '' "$faults" | sed -nE 's|^([0-9]+):.*name == "([a-z]+)".*// ([0-9]) (.*)|\1 \2 \3 \4|p')

if ASAN_OPTIONS=help=1 "$program" none 2>&1 | grep -c AddressSanitizer >/dev/null; then
  expect "" crash 1 "AddressSanitizer: SEGV"
else
  expect "" crash 139
fi
expect "" kernel 1 '#0 .* in touch\(' '#0 .* in commit_fault\('
echo "invalid-launch file:faults.hpp" >"$scratch/known"
expect "suppressions=$scratch/known" grid 0
expect "suppressions=$scratch/known" rows 1 device-buffer-overflow
expect "suppressions=$scratch/missing" none 2 "cannot read .*missing"
expect invalid-launch=0 grid 0
expect keep_going=1 grid 1 "1 distinct finding"
expect symbolize=0 grid 1 '#0 .*\+0x'
expect help=1 none 0 step_budget
expect colour=1 none 2 '"colour" is not an option'
exit $((failures > 0))
