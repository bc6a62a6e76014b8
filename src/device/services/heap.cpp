// malloc and free in device code. Each allocation is an object like any other, with the same
// checks.
#include "abi/services.hpp"
#include "device/memory.hpp"

namespace device = warpfuzz::device;

void* __wf_service_allocate(uint64_t bytes) {
  return device::allocate(bytes, device::MemoryKind::kDevice, "malloc in device code");
}

void __wf_service_release(void* pointer) { device::release(pointer); }
