#!/usr/bin/env bash
# usage: emit.sh WARPFUZZ TARGET
# Builds properties.hip for a real GPU with the vendor's toolchain, and starts the program from
# another folder. That needs no GPU; with one of the vendor's, it also checks the verdicts.
warpfuzz=$1
target=$2
here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
# shellcheck source=tests/expect.sh
source "$here/../expect.sh"

printf 'version = 1\nproperty = "faults_are_found"\n[draws]\nfault = "none"\n' >none.case
echo 'int main() { return 0; }' >own_main.cpp # It must never run.
replay=("$warpfuzz" replay "$here/properties.hip" -x c++ own_main.cpp --case none.case --cache cache -D 'SUM(a,b)=a + b')
expect 0 'properties replay --case cases' "${replay[@]}" --offload-arch="$target" --emit built
mv built carried
rm -r cache
cmp none.case carried/cases/none.case
expect 0 'libwarpfuzz-engine.so => .*/carried/lib/' ldd carried/properties
grep -qE 'libwarpfuzz-(hip|cuda)' <<<"$output" && fail "it links the virtual runtime: $output"
grep -qa -- "$target" carried/properties || fail "the program has no code for $target"

if [[ $target == sm_* && -e /dev/nvidiactl ]]; then
  "$here/verdicts.sh" carried/properties real
elif [[ ! -e /dev/nvidiactl && ! -e /dev/kfd ]]; then
  expect 2 'no GPU that can run this program' carried/properties replay --case carried/cases
  expect 2 '--device needs a GPU' "${replay[@]}" --device
fi
