// AMD: printf, the heap and memcpy. The compiler turns a printf into one call for each piece of it.
#include "compiler/library/support.hpp"

namespace warpfuzz::library {

// The last piece's result is that of the printf.
static uint64_t after_piece(uint64_t message, uint32_t is_last) {
  return is_last != 0 ? __wf_service_print_end(message) : message;
}

#define PIECES(family)                                                                            \
  WARPFUZZ_BUILTIN(family "_append_string_n", uint64_t, uint64_t message, const char* text,       \
                   uint64_t /*length*/, uint32_t is_last) {                                       \
    print_string(message, text);                                                                  \
    return after_piece(message, is_last);                                                         \
  }                                                                                               \
  WARPFUZZ_BUILTIN(family "_append_args", uint64_t, uint64_t message, uint32_t count, uint64_t a, \
                   uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g,        \
                   uint32_t is_last) {                                                            \
    print_first(message, count, a, b, c, d, e, f, g);                                             \
    return after_piece(message, is_last);                                                         \
  }

template <class... Values>
static void print_first(uint64_t message, uint32_t count, Values... values) {
  uint32_t index = 0;
  ((index++ < count ? __wf_service_print_value(message, values) : void()), ...);
}

PIECES("__ockl_printf")
PIECES("__ockl_fprintf")
WARPFUZZ_BUILTIN("__ockl_printf_begin", uint64_t, uint64_t /*version*/) {
  return __wf_service_print_begin(false);
}
WARPFUZZ_BUILTIN("__ockl_fprintf_stdout_begin", uint64_t) {
  return __wf_service_print_begin(false);
}
WARPFUZZ_BUILTIN("__ockl_fprintf_stderr_begin", uint64_t) { return __wf_service_print_begin(true); }

WARPFUZZ_BUILTIN("__ockl_dm_alloc", void*, uint64_t bytes) { return __wf_service_allocate(bytes); }
WARPFUZZ_BUILTIN("__ockl_dm_dealloc", void, void* pointer) { __wf_service_release(pointer); }

// HIP's memcpy and memset are loops over bytes, which would keep every punned value in memory.
WARPFUZZ_BUILTIN("_ZL15__hip_hc_memcpyPvPKvm", void*, void* to, const void* from, uint64_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
WARPFUZZ_BUILTIN("_ZL15__hip_hc_memsetPvhm", void*, void* to, uint8_t value, uint64_t bytes) {
  return __builtin_memset(to, value, bytes);
}

}  // namespace warpfuzz::library
