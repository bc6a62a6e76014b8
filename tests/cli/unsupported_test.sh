#!/usr/bin/env bash
# With --skip-unsupported a search goes on behind an unsupported call, and says what it left out.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
readonly SAMPLE=$SAMPLES/unsupported.hip
run() { warpfuzz "$1" "$SAMPLE" --skip-unsupported --seed 1 --property "${@:2}"; }

expect 2 '^error: unsupported: a call to open_vendor_library' warpfuzz check "$SAMPLE" --property never_runs
says '^--skip-unsupported skips'

for command in check fuzz; do
  finds $command "$SAMPLE" dispatches_by_size device-buffer-overflow 'n = 7' --skip-unsupported \
    --cases 300 --max-findings 2
  says '^  [0-9]+ cases? skipped as unsupported: a call to open_vendor_library'
  rm -r findings

  expect 0 'passed; .* 0 discarded, [1-9][0-9]* skipped as unsupported' \
    run $command has_two_gaps --cases 40 --jobs 2 --json results.json
  says "unsupported.hip: lines .*-$(($(grep -n '// behind a gap' "$SAMPLE" | cut -d: -f1) + 1))\\b"
  same "$(jq -r '.properties[0].unsupported | keys | join(", ")' results.json)" \
    'hipIpcGetMemHandle, this attribute in hipPointerGetAttribute'
  same "$(jq '.properties[0] | (.unsupported | add) == .cases.unsupported' results.json)" true

  expect 2 '^error: never_runs on gfx90a judged no case: .* unsupported: a call to open_vendor' \
    run $command never_runs --cases 20
  never_says 'passed|FAILED'
done

# The error names the use of a buffer's descriptor that is unsupported, not its making.
cat >straight.hip <<'END'
#include <hip/hip_runtime.h>
__global__ void load(int* in) {
  __shared__ int tile[64];
  __builtin_amdgcn_raw_ptr_buffer_load_lds(__builtin_amdgcn_make_buffer_rsrc(in, 0, 256, 0),
                                           (__attribute__((address_space(3))) int*)tile, 4, 0, 0, 0, 0);
}
int main() { load<<<1, 1>>>(nullptr); return hipDeviceSynchronize(); }
END
succeed warpfuzz-cc --offload-arch=gfx942 straight.hip -o straight
expect 2 'unsupported: the intrinsic llvm.amdgcn.raw.ptr.buffer.load.lds' ./straight

# A skipped case is no evidence that its fault is mended, or that it adds nothing.
write_case findings/old.case has_two_gaps 'way = 1'
expect 0 'old.case was not judged, as it reaches something unsupported: hipIpc' run check has_two_gaps --cases 9
write_case corpus/has_two_gaps/0123456789abcdef.case has_two_gaps 'way = 2'
succeed run corpus has_two_gaps
[[ -e corpus/has_two_gaps/0123456789abcdef.case ]] || fail "a skipped case was pruned"

printf '%s\n' "sources = ['$SAMPLE']" 'flags = ["--skip-unsupported"]' >warpfuzz.toml
expect 2 '^findings/old.case: not judged, as it reaches something unsupported' warpfuzz replay
says '^error: has_two_gaps on gfx90a judged no case'
write_case findings/plain.case has_two_gaps 'way = 0'
expect 0 '1 accepted, .* 1 skipped as unsupported' warpfuzz replay
