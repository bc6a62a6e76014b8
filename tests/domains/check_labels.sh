#!/usr/bin/env bash
# The properties must pass, and every label in their source must turn up in the statistics.
# usage: check_labels.sh WARPFUZZ PROGRAM SOURCE
# shellcheck source=../expect.sh
source "$(dirname "$0")/../expect.sh"

succeed "$1" check "$2" --seed 1 --cases 1000
labels=$(grep -oP 'c\.label\("\K[^"]+' "$3")
while read -r label; do
  grep -qF "% $label" <<<"$output" || fail "no case was labelled \"$label\":"$'\n'"$output"
done <<<"$labels"
