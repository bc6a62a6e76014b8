// Tells whether libFuzzer is linked into the program.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" [[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace warpfuzz::device {

inline bool has_libfuzzer() { return LLVMFuzzerMutate != nullptr; }

}  // namespace warpfuzz::device
