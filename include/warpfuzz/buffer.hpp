// Handles to the memory of a case. The case owns the memory and frees it when it ends.
#pragma once

#include <type_traits>
#include <vector>

#include "warpfuzz/detail/engine.hpp"

namespace warpfuzz {

// An array in device memory. Reading an element that must be written and is not is an
// unwritten-output finding. Reading what a sampled launch left unknown ends the case, not judged.
template <class T>
class Buffer {
 public:
  using value_type = T;

  Buffer(T* data, size_t size) : data_(data), size_(size) {}

  // The device pointer, to hand to the library.
  T* data() const { return data_; }
  size_t size() const { return size_; }
  size_t bytes() const { return size_ * sizeof(T); }

  // These copy elements to the host.
  std::vector<T> read() const { return read(0, size_); }
  std::vector<T> read(size_t first, size_t count) const {
    static_assert(!std::is_same_v<T, bool>, "read a buffer of bool with [] or all_of");
    detail::prepare_to_read(data_, first, count);
    std::vector<T> values(count);
    detail::read_elements(data_, first, count, values.data());
    return values;
  }
  T operator[](size_t index) const {
    T value{};
    detail::read_elements(data_, index, 1, &value);
    return value;
  }

  void write(size_t first, const std::vector<T>& values) const {
    detail::write_elements(data_, first, values.size(), values.data());
  }

  // Whether `predicate(index, element)` holds throughout, without a copy of the whole buffer. After
  // a sampled launch it sees the known elements, and the case counts as not judged.
  template <class Predicate>
  bool all_of(Predicate predicate) const {
    struct State {
      Predicate& predicate;
      bool holds;
    } state{predicate, true};
    const detail::Visitor visitor = [](void* context, size_t first, size_t count, const void* run) {
      State& seen = *static_cast<State*>(context);
      for (size_t i = 0; seen.holds && i < count; ++i) {
        seen.holds = seen.predicate(first + i, static_cast<const T*>(run)[i]);
      }
      return seen.holds;
    };
    detail::visit_elements(data_, visitor, &state);
    return state.holds;
  }

  // These elements must be written by the time they are read, and by the end of an accepted case.
  void expect_written(size_t first, size_t count, Place place = Place::here()) const {
    detail::expect_written(data_, first, count, place);
  }
  // From now on, a kernel that touches these elements has left the buffer.
  void guard(size_t first, size_t count) const { detail::guard_elements(data_, first, count); }
  // Declares a sub-array of a workspace, so that a kernel that runs out of it into the next is
  // found.
  //   workspace.carve("alpha", 0, alpha_bytes);
  //   workspace.carve("beta", alpha_bytes, beta_bytes);
  void carve(Text name, size_t first, size_t count) const {
    detail::carve_elements(data_, name, first, count);
  }

 private:
  T* data_;
  size_t size_;
};

// An array in host memory with nothing beside it, so that an access past its end is found. With
// AddressSanitizer, so is one before its start.
template <class T>
class HostArray {
 public:
  using value_type = T;

  HostArray(T* data, size_t size) : data_(data), size_(size) {}

  T* data() const { return data_; }
  size_t size() const { return size_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](size_t index) const { return data_[index]; }

 private:
  T* data_;
  size_t size_;
};

}  // namespace warpfuzz
