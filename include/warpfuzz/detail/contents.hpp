// Wraps a domain or a function of the index so that the engine can fill a buffer from it, page by
// page and long after the call that made the buffer.
#pragma once

#include <type_traits>
#include <utility>

#include "warpfuzz/verdict.hpp"

namespace warpfuzz {
template <class T>
class Numbers;
}  // namespace warpfuzz

namespace warpfuzz::detail {

template <class T>
constexpr Element element_of_type() {
  constexpr bool kMayBePadded =
      std::is_class_v<T> && sizeof(T) > alignof(T) && !std::has_unique_object_representations_v<T>;
  return {sizeof(T), kMayBePadded || std::is_same_v<T, long double> ? alignof(T) - 1 : 0};
}

// Half types convert from float without ambiguity, and from little else.
template <class T, class Value>
WARPFUZZ_DETAIL_INLINE inline T convert(const Value& value) {
  if constexpr (std::is_class_v<T> && sizeof(T) <= 2 && std::is_arithmetic_v<Value>) {
    return static_cast<T>(static_cast<float>(value));
  } else {
    return static_cast<T>(value);
  }
}

template <class Maker>
void destroy_maker(void* maker) {
  delete static_cast<Maker*>(maker);
}

template <class T, class Domain>
WARPFUZZ_DETAIL_UNINSTRUMENTED void make_drawn(const void* domain, size_t /*first*/, size_t count,
                                               const uint64_t* bits, void* elements) {
  for (size_t i = 0; i < count; ++i) {
    static_cast<T*>(elements)[i] =
        convert<T>(static_cast<const Domain*>(domain)->from_bits(bits[i]));
  }
}

template <class T, class Function>
void make_computed(const void* function, size_t first, size_t count, const uint64_t* /*bits*/,
                   void* elements) {
  for (size_t i = 0; i < count; ++i) {
    static_cast<T*>(elements)[i] = convert<T>((*static_cast<const Function*>(function))(first + i));
  }
}

// As a number if it is one, and else as its bytes.
template <class T>
void show_element(const void* element, char* text, size_t room) {
  Message message;
  if constexpr (std::is_constructible_v<float, T> || std::is_enum_v<T>) {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), element, sizeof value);
    message << value;
  } else {
    const auto* bytes = static_cast<const unsigned char*>(element);
    message << std::vector<unsigned char>(bytes, bytes + sizeof(T));
  }
  std::snprintf(text, room, "%s", message.text().c_str());
}

template <class Domain, class = void>
inline constexpr bool kFillsBuffers = false;
template <class Domain>
inline constexpr bool kFillsBuffers<Domain, std::void_t<decltype(&Domain::range)>> = true;

// Each element comes from one number, so that any page of a buffer can be made on its own.
template <class Domain>
Range element_range(const Domain& domain) {
  static_assert(
      kFillsBuffers<Domain>,
      "a buffer's elements come from wf::integers, wf::reals, wf::element_of or a wf::map "
      "of one of them; mix in a special value with wf::map");
  return domain.range();
}

// What a report says of a buffer whose elements are not the numbers that its case shows.
template <class Domain, class = void>
inline constexpr const char* kRemarkOn = nullptr;
template <class Domain>
inline constexpr const char* kRemarkOn<Domain, std::void_t<decltype(Domain::kRemark)>> =
    Domain::kRemark;

template <class T, class Domain>
Contents drawn_contents(Text name, size_t count, const Domain& domain, const Range& range) {
  if constexpr (kRemarkOn<Domain> != nullptr) explain_draw(name, kRemarkOn<Domain>);
  constexpr bool kVerbatim =
      std::is_same_v<Domain, Numbers<T>> &&
      (std::is_integral_v<T> || std::is_same_v<T, float> || std::is_same_v<T, double>);
  return {count,    make_drawn<T, Domain>, new Domain(domain), destroy_maker<Domain>, &range,
          kVerbatim};
}

template <class T, class Function>
Contents computed_contents(size_t count, Function function) {
  return {count, make_computed<T, Function>, new Function(std::move(function)),
          destroy_maker<Function>, nullptr};
}

}  // namespace warpfuzz::detail
