#!/usr/bin/env bash
# However a campaign ends, every file that it leaves still loads, and no finding is lost.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
export TMPDIR=$PWD
succeed warpfuzz list "$HOST"

readonly CAMPAIGN=(warpfuzz fuzz "$HOST" --property two_faults --property validates
  --property passes --time 0.3s)

all_load() {
  local status=0
  [[ $(count_cases "$1") == 0 ]] || output=$(warpfuzz replay "$HOST" --case "$1" 2>&1) || status=$?
  ((status < 2)) || fail "a damaged file in $1:"$'\n'"$output"
}

# Three campaigns share the folders, and each is killed with all its processes.
set -m
RANDOM=1
for round in $(seq 10); do
  for signal in KILL KILL INT; do
    "${CAMPAIGN[@]}" --seed "$RANDOM" --corpus "run/corpus$((round % 3))" \
      --findings "run/findings$round" >>"log$round" 2>&1 &
    job=$!
    (sleep "0.$(printf %03d $((RANDOM % 600)))" && kill -s "$signal" -- "-$job") 2>/dev/null &
  done
  wait 2>/dev/null
  while read -r path; do
    [[ -s $path ]] || fail "$path was reported and is not there"
  done < <(sed -n 's/^Case file: //p' "log$round")
done
(($(count_cases run) > 0)) || fail "no campaign got as far as a file"
all_load run

# When no file can be written, the report still holds the case, and no half of a file is left.
no_room() { (trap '' XFSZ && ulimit -f 0 && "$@") 2>&1 | cat; }
program=$(warpfuzz list "$HOST" -v 2>&1 | sed -n 's/ --warpfuzz-command .*//p')
expect 2 'error: cannot write full/too_wide-.*File too large' no_room \
  "$program" --warpfuzz-command check --property too_wide --seed 1 --findings full
says '^width = 257$'
same "$(ls -A full)" ''
