// The copies and memsets that take a stream. Each runs at once, as the one without does.
#include "runtime/streams.hpp"

namespace warpfuzz::runtime {

using Direction = GPU(MemcpyKind);

extern "C" {

Status GPU(MemcpyAsync)(void* to, const void* from, size_t bytes, Direction direction,
                        Stream stream) {
  RETURN_IF_FAILED(check_stream(stream));
  return GPU(Memcpy)(to, from, bytes, direction);
}

Status GPU(Memcpy2DAsync)(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                          size_t width, size_t height, Direction direction, Stream stream) {
  RETURN_IF_FAILED(check_stream(stream));
  return GPU(Memcpy2D)(to, to_pitch, from, from_pitch, width, height, direction);
}

Status GPU(Memcpy3DAsync)(const GPU(Memcpy3DParms) * copy, Stream stream) {
  RETURN_IF_FAILED(check_stream(stream));
  return GPU(Memcpy3D)(copy);
}

Status GPU(MemcpyPeerAsync)(void* to, int to_device, const void* from, int from_device,
                            size_t bytes, Stream stream) {
  RETURN_IF_FAILED(check_stream(stream));
  return GPU(MemcpyPeer)(to, to_device, from, from_device, bytes);
}

Status GPU(MemcpyToSymbolAsync)(const void* symbol, const void* from, size_t bytes, size_t offset,
                                Direction direction, Stream stream) {
  RETURN_IF_FAILED(check_stream(stream));
  return GPU(MemcpyToSymbol)(symbol, from, bytes, offset, direction);
}

Status GPU(MemcpyFromSymbolAsync)(void* to, const void* symbol, size_t bytes, size_t offset,
                                  Direction direction, Stream stream) {
  RETURN_IF_FAILED(check_stream(stream));
  return GPU(MemcpyFromSymbol)(to, symbol, bytes, offset, direction);
}

Status GPU(MemsetAsync)(void* to, int value, size_t bytes, Stream stream) {
  RETURN_IF_FAILED(check_stream(stream));
  return GPU(Memset)(to, value, bytes);
}

Status GPU(Memset2DAsync)(void* to, size_t pitch, int value, size_t width, size_t height,
                          Stream stream) {
  RETURN_IF_FAILED(check_stream(stream));
  return GPU(Memset2D)(to, pitch, value, width, height);
}

Status GPU(Memset3DAsync)(GPU(PitchedPtr) to, int value, GPU(Extent) extent, Stream stream) {
  RETURN_IF_FAILED(check_stream(stream));
  return GPU(Memset3D)(to, value, extent);
}

}  // extern "C"
}  // namespace warpfuzz::runtime
