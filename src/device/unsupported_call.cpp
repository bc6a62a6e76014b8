// Where a call lands when it is to a vendor's function, or to another that the link lacked.
// warpfuzz-cc defines each such function as a jump to here.
#include <string>

#include "device/finding.hpp"
#include "device/host_stack.hpp"

extern "C" [[noreturn]] void __warpfuzz_unsupported_call(const char* function) {
  namespace device = warpfuzz::device;
  device::unsupported(std::string("a call to ") + function, device::current_host_stack());
}
