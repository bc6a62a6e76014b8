// Lets the tests of device functions build as HIP or CUDA, and run on a real GPU as well.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "../gpu.hpp"

// A check in a kernel. Its failure is a device-assert finding that names the line.
#define DEVICE_CHECK(...) ((__VA_ARGS__) ? void() : __builtin_trap())
#if defined(__NVCC__)
#undef DEVICE_CHECK
#define DEVICE_CHECK(...) \
  ((__VA_ARGS__) ? void() : (printf("line %d failed\n", __LINE__), __trap()))
#endif

inline void require(bool condition, const std::string& what) {
  if (condition) return;
  std::printf("failed: %s\n", what.c_str());
  std::exit(3);
}

// Waits for the launches so far.
inline void finish(const std::string& what) {
  require(GPU(GetLastError)() == GPU(Success) && GPU(DeviceSynchronize)() == GPU(Success), what);
}

template <class T>
class Buffer {
 public:
  explicit Buffer(const std::vector<T>& values) : size_(values.size()) {
    require(GPU(Malloc)(&data_, size_ * sizeof(T)) == GPU(Success), "allocate");
    require(GPU(Memcpy)(data_, values.data(), size_ * sizeof(T), GPU(MemcpyHostToDevice)) ==
                GPU(Success),
            "upload");
  }
  explicit Buffer(size_t size) : Buffer(std::vector<T>(size)) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { static_cast<void>(GPU(Free)(data_)); }

  T* data() const { return data_; }
  std::vector<T> read() const {
    std::vector<T> values(size_);
    require(GPU(Memcpy)(values.data(), data_, size_ * sizeof(T), GPU(MemcpyDeviceToHost)) ==
                GPU(Success),
            "download");
    return values;
  }

 private:
  T* data_ = nullptr;
  size_t size_;
};
