// The libFuzzer target of the Fourier transform's validator. It needs no entry point: the engine
// gives one to any properties that are linked with -fsanitize=fuzzer. Link it with
// kernels/dft/plan.cpp.

// Drawing and judging a descriptor is far more work than validating it, so only the validator is
// instrumented.
#pragma clang attribute push(__attribute__((no_sanitize("coverage", "address", "undefined"))), \
                             apply_to = function)
#include "../properties/dft_validator.cpp"  // NOLINT(bugprone-suspicious-include)
#pragma clang attribute pop
