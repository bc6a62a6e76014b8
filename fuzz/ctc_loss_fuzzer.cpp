// The libFuzzer target of the CTC loss. It needs no entry point: the engine gives one to any
// properties that are linked with -fsanitize=fuzzer. Link it with the sources in kernels/ctc_loss.
#include "../properties/ctc_loss.cpp"  // NOLINT(bugprone-suspicious-include)
