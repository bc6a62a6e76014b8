#!/usr/bin/env bash
# The example gets warpfuzz with FetchContent from a git URL, and its test finds a planted fault.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
mkdir upstream
cp -R "$CHECKOUT"/{CMakeLists.txt,LICENSE,cmake,docs,fuzz,include,src} upstream
succeed git -C upstream init --initial-branch=main
succeed git -C upstream add .
succeed git -C upstream -c user.name=test -c user.email=test@localhost commit --message=Copy

# The fetched copy is configured and linked anew. Compiling the same sources again would take
# minutes, so this stands where a compiler cache would, and hands out the objects of $BUILD.
cat >reuse <<END
#!/usr/bin/env bash
[[ \$* =~ \ -o\ ([^ ]+) ]] && output=\${BASH_REMATCH[1]#"\$PWD"/}
[[ -e "$BUILD/\$output" ]] && exec cp "$BUILD/\$output" "\$output"
exec "\$@"
END
chmod +x reuse
export CMAKE_CXX_COMPILER_LAUNCHER=$PWD/reuse

cp -R "$CHECKOUT/examples/row_sums" .
cd row_sums || exit
sed -i 's/i < width/i <= width/' row_sums.hip
succeed cmake -B build -G Ninja -DWARPFUZZ_GIT_URL="file://$scratch/upstream"
succeed cmake --build build --parallel 1 --target row_sums_test
expect 8 'WarpSanitizer: device-buffer-overflow .*row_sums.hip:16' \
  without "$BUILD" "$CHECKOUT" -- ctest --test-dir build --output-on-failure
