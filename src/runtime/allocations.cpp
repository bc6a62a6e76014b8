// The entry points that allocate, free and register memory.
#include "runtime/allocations.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "device/host_fault.hpp"
#include "device/modules.hpp"
#include "runtime/properties.hpp"
#include "runtime/streams.hpp"

namespace warpfuzz::runtime {
namespace {

using device::MemoryKind;

constexpr Status kOutOfMemory = GPU(ErrorMemoryAllocation);

// The flags of pinned allocations, by their start. They change nothing, but can be read back.
std::mutex flags_mutex;
std::map<const void*, unsigned>& pinned_flags() {
  static auto* const flags = new std::map<const void*, unsigned>;
  return *flags;
}

bool is_kind(const void* pointer, MemoryKind kind) {
  const auto object = live_object_of(pointer);
  return object && object->kind == kind;
}

}  // namespace

Status allocate(void** pointer, size_t bytes, MemoryKind kind) {
  if (pointer == nullptr) return fail(kInvalidValue);
  device::watch_host_faults();
  *pointer = bytes == 0 ? nullptr : device::allocate(bytes, kind);
  return require(bytes == 0 || *pointer != nullptr, kOutOfMemory);
}

std::optional<device::ObjectInfo> live_object_of(const void* pointer) {
  auto object = device::object_of(pointer);
  if (!object || object->freed) return std::nullopt;
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(object->start);
  if (offset > object->bytes) return std::nullopt;
  return object;
}

extern "C" {

Status GPU(Malloc)(void** pointer, size_t bytes) {
  return allocate(pointer, bytes, MemoryKind::kDevice);
}

Status GPU(MallocManaged)(void** pointer, size_t bytes, unsigned flags) {
  if (flags != GPU(MemAttachGlobal) && flags != GPU(MemAttachHost)) return fail(kInvalidValue);
  return allocate(pointer, bytes, MemoryKind::kManaged);
}

Status GPU(MallocPitch)(void** pointer, size_t* pitch, size_t width, size_t height) {
  size_t bytes = 0;
  if (width > SIZE_MAX - kPitchAlignment) return fail(kOutOfMemory);
  RETURN_IF_FAILED(give(pitch, (width + kPitchAlignment - 1) / kPitchAlignment * kPitchAlignment));
  if (__builtin_mul_overflow(*pitch, height, &bytes)) return fail(kOutOfMemory);
  return allocate(pointer, bytes, MemoryKind::kDevice);
}

Status GPU(Malloc3D)(GPU(PitchedPtr) * result, GPU(Extent) extent) {
  size_t rows = 0;
  if (result == nullptr) return fail(kInvalidValue);
  if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) return fail(kOutOfMemory);
  result->xsize = extent.width;
  result->ysize = extent.height;
  return GPU(MallocPitch)(&result->ptr, &result->pitch, extent.width, rows);
}

Status GPU(HostAlloc)(void** pointer, size_t bytes, unsigned flags) {
  RETURN_IF_FAILED(allocate(pointer, bytes, MemoryKind::kPinned));
  const std::lock_guard lock(flags_mutex);
  if (flags != 0 && *pointer != nullptr) pinned_flags()[*pointer] = flags;
  return kSuccess;
}
Status GPU(MallocHost)(void** pointer, size_t bytes) { return GPU(HostAlloc)(pointer, bytes, 0); }

Status GPU(Free)(void* pointer) {
  // HIP's frees pinned memory too.
  if (!kIsHip && is_kind(pointer, MemoryKind::kPinned)) return fail(kInvalidValue);
  return require(device::release(pointer));
}

Status GPU(FreeHost)(void* pointer) {
  if (is_kind(pointer, MemoryKind::kDevice)) return fail(kInvalidValue);
  {
    const std::lock_guard lock(flags_mutex);
    pinned_flags().erase(pointer);
  }
  return require(device::release(pointer));
}

Status GPU(HostRegister)(void* pointer, size_t bytes, unsigned /*flags*/) {
  if (pointer == nullptr || bytes == 0 || is_kind(pointer, MemoryKind::kDevice)) {
    return fail(kInvalidValue);
  }
  return require(device::register_host_memory(pointer, bytes),
                 GPU(ErrorHostMemoryAlreadyRegistered));
}
Status GPU(HostUnregister)(void* pointer) {
  if (pointer == nullptr) return fail(kInvalidValue);
  return require(device::unregister_host_memory(pointer), GPU(ErrorHostMemoryNotRegistered));
}

Status GPU(HostGetDevicePointer)(void** on_device, void* on_host, unsigned flags) {
  const auto object = live_object_of(on_host);
  if (!object || object->kind == MemoryKind::kDevice || flags != 0) return fail(kInvalidValue);
  return give(on_device, on_host);
}

Status GPU(HostGetFlags)(unsigned* flags, void* pointer) {
  const auto object = live_object_of(pointer);
  if (!object || object->kind != MemoryKind::kPinned) return fail(kInvalidValue);
  const std::lock_guard lock(flags_mutex);
  const auto found = pinned_flags().find(object->start);
  return give(flags, found == pinned_flags().end() ? 0 : found->second);
}

Status GPU(MemGetInfo)(size_t* free, size_t* total) {
  const size_t bytes = device::current_target().memory_bytes;
  if (free != nullptr) *free = bytes - std::min(bytes, device::bytes_allocated());
  if (total != nullptr) *total = bytes;
  return kSuccess;
}

// Managed memory never moves, so hints about where it should be only have their arguments checked.
#if CUDART_VERSION >= 13000
Status cudaMemPrefetchAsync(const void* pointer, size_t, cudaMemLocation, unsigned, Stream stream) {
#else
Status GPU(MemPrefetchAsync)(const void* pointer, size_t, int, Stream stream) {
#endif
  RETURN_IF_FAILED(check_stream(stream));
  return require(live_object_of(pointer).has_value());
}
#if CUDART_VERSION >= 13000
Status cudaMemAdvise(const void* pointer, size_t, cudaMemoryAdvise, cudaMemLocation) {
#else
Status GPU(MemAdvise)(const void* pointer, size_t, GPU(MemoryAdvise), int) {
#endif
  return require(live_object_of(pointer).has_value());
}
Status GPU(StreamAttachMemAsync)(Stream stream, void* pointer, size_t, unsigned) {
  RETURN_IF_FAILED(check_stream(stream));
  return require(live_object_of(pointer).has_value());
}

}  // extern "C"
}  // namespace warpfuzz::runtime
