// How the checks call out of their fast paths.
#pragma once

// The slow paths save the caller's registers themselves, which keeps spills out of the thread loop.
#define WARPFUZZ_SLOW_PATH [[gnu::noinline, gnu::cold, clang::preserve_most]]
