# shellcheck shell=bash
# For tests that are scripts: a scratch folder to work in, and checks of what commands do.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect STATUS PATTERN COMMAND...: the command exits so, and a line of its output matches.
# The output stays in $output.
expect() {
  local wanted=$1 pattern=$2 status=0
  shift 2
  output=$("$@" 2>&1) || status=$?
  ((status == wanted)) || fail "exit $status, not $wanted, from: $*"$'\n'"$output"
  grep -qE -- "$pattern" <<<"$output" || fail "no \"$pattern\" from: $*"$'\n'"$output"
}

succeed() { expect 0 '' "$@"; }
