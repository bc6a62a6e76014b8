#!/usr/bin/env bash
# Every link within the manual leads to a file, and to a heading if it names one.
source "$(dirname "${BASH_SOURCE[0]}")/blocks.sh"

anchors_of() { sed -n 's/^#\+ //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-'; }

count=0
# shellcheck disable=SC2016 # The backticks are Markdown's.
for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
  while IFS='#' read -r path anchor; do
    target=${page%/*}/${path:-${page##*/}}
    [[ -e $target ]] || fail "$page links to $path, which does not exist"
    [[ -z $anchor ]] || grep -qxF -- "$anchor" <<<"$(anchors_of "$target")" ||
      fail "$page links to $path#$anchor, which is no heading"
    count=$((count + 1))
  done < <(sed '/^ *```./,/^ *```$/d; s/`[^`]*`//g' "$page" | grep -oP '\]\(\K(?!https?:)[^)]+')
done
((count > 0)) || fail "no link was checked"
