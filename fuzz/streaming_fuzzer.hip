// The libFuzzer target of the transform and the segmented copy. It needs no entry point: the engine
// gives one to any properties that are linked with -fsanitize=fuzzer. The library is all headers.
#include "../properties/streaming.hip"
