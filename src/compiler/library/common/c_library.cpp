// The parts of the C library that both vendors offer to device code: assert and the heap.
#include "compiler/library/support.hpp"

namespace warpfuzz::library {

WARPFUZZ_BUILTIN("__assert_fail", void, const char* message, const char* file, uint32_t line,
                 const char* /*function*/) {
  __wf_assert_fail(message, file, line);
}
WARPFUZZ_BUILTIN("__assertfail", void, const char* message, const char* file, uint32_t line,
                 const char* /*function*/, uint64_t /*character_bytes*/) {
  __wf_assert_fail(message, file, line);
}

WARPFUZZ_BUILTIN("malloc", void*, uint64_t bytes) { return __wf_service_allocate(bytes); }
WARPFUZZ_BUILTIN("free", void, void* pointer) { __wf_service_release(pointer); }

}  // namespace warpfuzz::library
