#!/usr/bin/env bash
# ClusterFuzzLite builds the same targets as OSS-Fuzz.
exec "$SRC/warpfuzz/fuzz/oss-fuzz/build.sh" "$@"
