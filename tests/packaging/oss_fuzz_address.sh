#!/usr/bin/env bash
# build.sh under AddressSanitizer: every target runs its seed corpus after $OUT has moved.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
oss_fuzz_environment address
# Other tests replay the whole corpus, which takes minutes in an unoptimised build.
for folder in src/warpfuzz/corpus/*/; do find "$folder" -name '*.case' | sort | tail -n +4 | xargs -r rm; done
succeed "$CHECKOUT/fuzz/oss-fuzz/build.sh"
move_out

mapfile -t targets < <(find moved -maxdepth 1 -type f -executable ! -name llvm-symbolizer -printf '%f\n')
sources=("$CHECKOUT"/fuzz/{*_fuzzer.*,ptx_parser.cpp})
((${#targets[@]} == ${#sources[@]})) || fail "some targets are missing: ${targets[*]}"
for target in "${targets[@]}"; do
  [[ -s moved/$target.options ]] || fail "$target has no options"
  succeed unzip -q "moved/${target}_seed_corpus.zip" -d "seeds-$target"
  expect 0 'INITED cov: [0-9]{2}' run_target "$target" -seed=1 -runs=0 "-dict=moved/$target.dict" "seeds-$target"
done

# The service takes a build with more of these for one made with the wrong sanitizer.
calls=$(objdump -d moved/beam_decoder | grep -cE 'callq?\s+[0-9a-f]+\s+<__ubsan') || true
((calls <= 200)) || fail "$calls calls to __ubsan"
