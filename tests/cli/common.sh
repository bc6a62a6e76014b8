# shellcheck shell=bash disable=SC2034
# For the tests of the warpfuzz command, whose first argument is the build folder.
BUILD=$(realpath "$1")
SAMPLES=$(realpath "$(dirname "${BASH_SOURCE[0]}")/samples")
readonly BUILD SAMPLES HOST=$SAMPLES/host.cpp KERNELS=$SAMPLES/kernels.hip
export PATH=$BUILD/bin:$PATH WARPFUZZ_CACHE=$BUILD/tests/cli/cache
unset RC_PARAMS WARPFUZZ_OPTIONS
# shellcheck source=../expect.sh
source "$SAMPLES/../../expect.sh"

# These two look at the output of the last command.
says() { grep -qE -- "$1" <<<"$output" || fail "no \"$1\" in:"$'\n'"$output"; }
never_says() { ! grep -qE -- "$1" <<<"$output" || fail "\"$1\" in:"$'\n'"$output"; }

holds() { grep -qE -- "$2" "$1" || fail "no \"$2\" in $1:"$'\n'"$(cat "$1")"; }
same() { [[ $1 == "$2" ]] || fail "\"$1\" is not \"$2\""; }
count_cases() { find "$1" -name '*.case' | wc -l; }

# place_of SAMPLE PROPERTY: FILE:LINE of the comment that marks the property's fault.
place_of() { echo "${1##*/}:$(grep -n "// fault: $2\$" "$1" | cut -d: -f1)"; }

# finds COMMAND SAMPLE PROPERTY KIND DRAW [OPTIONS]: the command reports the marked fault and saves a
# case with the line DRAW, whose path is then in $saved.
finds() {
  local command=$1 sample=$2 property=$3 kind=$4 draw=$5
  shift 5
  expect 1 "^SUMMARY: WarpSanitizer: $kind .*/$(place_of "$sample" "$property")[: ]" \
    warpfuzz "$command" "$sample" --property "$property" --seed 1 --max-findings 1 "$@"
  saved=$(sed -n 's/^Case file: //p' <<<"$output" | tail -n 1)
  holds "$saved" "^$draw\$"
}

# write_case FILE PROPERTY LINES...: the first of the lines is line 4.
write_case() {
  mkdir -p "$(dirname "$1")"
  printf '%s\n' 'version = 1' "property = \"$2\"" '[draws]' "${@:3}" >"$1"
}
