// The libFuzzer target of the Fourier transform's validator. It needs no entry point: the engine
// gives one to any properties that are linked with -fsanitize=fuzzer. Link it with
// kernels/dft/plan.cpp.
#include "../properties/dft_validator.cpp"  // NOLINT(bugprone-suspicious-include)
