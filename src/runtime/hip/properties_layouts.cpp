// HIP 6 gave the device's properties a new layout and new symbols. attributes.cpp serves the layout
// of the headers that warpfuzz was built with, and this file serves the other.
#include "runtime/properties.hpp"

#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
#undef hipGetDeviceProperties
#undef hipChooseDevice
#define OTHER_LAYOUT(name) name
#else
#define OTHER_LAYOUT(name) name##R0600
#endif

namespace warpfuzz::runtime {

#if HIP_VERSION_MAJOR >= 6
using OtherProperties = hipDeviceProp_tR0000;
#else
// The fields that stay zero are lumped together.
struct OtherProperties {
  char name[256];
  char identifiers[28];
  size_t totalGlobalMem, sharedMemPerBlock;
  int regsPerBlock, warpSize;
  size_t memPitch;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate;
  size_t totalConstMem;
  int major, minor;
  size_t textureAlignment, texturePitchAlignment;
  int overlap, multiProcessorCount, watchdog_and_integration[2], canMapHostMemory;
  int mode_and_image_limits[41];
  size_t surface_alignment;
  int concurrentKernels, correction_and_bus[6];
  int unifiedAddressing, memoryClockRate, memoryBusWidth, l2CacheSize, persisting_cache;
  int maxThreadsPerMultiProcessor, streamPrioritiesSupported, l1_caches[2];
  size_t sharedMemPerMultiprocessor;
  int regsPerMultiprocessor, managedMemory, board[2], hostNativeAtomicSupported;
  int precision_and_paging[2], concurrentManagedAccess, preemption;
  int canUseHostPointerForRegisteredMem, cooperativeLaunch, multi_device_launch;
  size_t sharedMemPerBlockOptin;
  int host_access[2], maxBlocksPerMultiProcessor, policy_window;
  size_t reservedSharedMemPerBlock;
  int hostRegisterSupported, interoperability[3], memoryPoolsSupported, other_features[8];
  int reserved[95];
  char gcnArchName[256];
  size_t maxSharedMemoryPerMultiProcessor;
  int clockInstructionRate;
  hipDeviceArch_t arch;
  void* flush_registers[2];
  int multi_device_and_revision[6];
};
static_assert(sizeof(OtherProperties) == 1472 && offsetof(OtherProperties, gcnArchName) == 1160);
#endif

extern "C" {

Status OTHER_LAYOUT(hipGetDeviceProperties)(OtherProperties* properties, int device) {
  return give_properties(properties, device);
}

Status OTHER_LAYOUT(hipChooseDevice)(int* device, const OtherProperties* wanted) {
  return wanted == nullptr ? fail(kInvalidValue) : give(device, 0);
}

}  // extern "C"
}  // namespace warpfuzz::runtime
