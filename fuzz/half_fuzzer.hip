// The libFuzzer target of half precision. It needs no entry point: the engine gives one to any
// properties that are linked with -fsanitize=fuzzer. The library is all headers.
#include "../properties/half.hip"
