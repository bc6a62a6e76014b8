// The libFuzzer target of the Fourier transform. It needs no entry point: the engine gives one to
// any properties that are linked with -fsanitize=fuzzer. Link it with the sources in kernels/dft
// and -lfftw3.
#include "../properties/dft.cpp"  // NOLINT(bugprone-suspicious-include)
