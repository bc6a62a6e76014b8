// The libFuzzer target of the beam decoder. It needs no entry point: the engine gives one to any
// properties that are linked with -fsanitize=fuzzer. Link it with the sources in
// kernels/beam_decoder.
#include "../properties/beam_decoder.cpp"  // NOLINT(bugprone-suspicious-include)
