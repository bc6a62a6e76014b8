# What enable_language(HIP) loads. It is empty because warpfuzz-cc adds the headers and the runtime.
