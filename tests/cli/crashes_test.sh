#!/usr/bin/env bash
# Each way in which host code can go wrong is a finding at its line, and shrinks through the crashes.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

crashes() {
  finds check "$HOST" "$1" host-crash 'width = 41'
  says "$2"
  never_says ' in warpfuzz::'
}
crashes aborts 'Host code called abort\(\)'
crashes exits 'Host code called exit\(0\)'
crashes vanishes 'ended the process with status 0'
crashes throws 'Nothing caught the exception std::out_of_range'
crashes faults 'SIGSEGV'
crashes overreads 'AddressSanitizer: heap-buffer-overflow'
crashes overflows 'UndefinedBehaviorSanitizer: signed-integer-overflow'
crashes subscripts 'an assertion of the standard library'

finds check "$HOST" leaves_a_gap unwritten-output 'width = 41'
says 'Element 40 of the 41 in the output "out" was not written'

expect 1 'WarpSanitizer: hang' warpfuzz check "$HOST" --property spins --seed 1 --timeout 0.3s \
  --shrink-time 0
