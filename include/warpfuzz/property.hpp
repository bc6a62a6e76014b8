// The macros that define properties.
#pragma once

#include <string_view>

#include "warpfuzz/case.hpp"

namespace warpfuzz {

template <class T>
struct TypeTag {
  using type = T;
};

namespace detail {

// GCC, and so nvcc, spells these its own way, and a case file must suit every compiler.
inline std::string_view as_clang_spells(std::string_view type) {
  if (type == "short int") return "short";
  if (type == "long int") return "long";
  if (type == "long long int") return "long long";
  if (type == "short unsigned int") return "unsigned short";
  if (type == "long unsigned int") return "unsigned long";
  if (type == "long long unsigned int") return "unsigned long long";
  return type;
}

// Both clang and GCC spell the argument as "[T = float]", the latter with more after a semicolon.
template <class T>
Text type_name() {
  const std::string_view signature = __PRETTY_FUNCTION__;
  const size_t first = signature.find("T = ") + 4;
  return as_clang_spells(signature.substr(first, signature.find_first_of(";]", first) - first));
}

}  // namespace detail

// Draws one of `Types` and calls `function` with its TypeTag.
//   wf::draw_type<int, int64_t>(c, "offset", [&](auto tag) {
//     using Offset = typename decltype(tag)::type;
//   });
template <class... Types, class Function>
void draw_type(Draws& draws, Text name, Function&& function) {
  static const Text names[] = {detail::type_name<Types>()...};
  const size_t which = detail::draw_named(draws.chooser(), name, names, sizeof...(Types));
  size_t index = 0;
  ((index++ == which ? function(TypeTag<Types>{}) : void()), ...);
}

}  // namespace warpfuzz

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, which cannot be parenthesised.

// Defines a property: a function of a wf::Case& named `c`, which every engine can run.
//
//   WARPFUZZ_PROPERTY(softmax_is_finite, c) {
//     const int width = c.draw("width", wf::extent(1, 1 << 16));
//     auto in = c.input<float>("in", width, wf::reals(-50.f, 50.f));
//     auto out = c.output<float>("out", width);
//     softmax(in.data(), out.data(), width);
//     WARPFUZZ_CHECK(wf::all_finite(out));
//   }
#define WARPFUZZ_PROPERTY(name, c)                                                         \
  static void name##_property(::warpfuzz::Case&);                                          \
  [[maybe_unused]] static const bool warpfuzz_registered_##name =                          \
      ::warpfuzz::detail::register_property(#name, {__FILE__, __LINE__}, name##_property); \
  static void name##_property([[maybe_unused]] ::warpfuzz::Case& c)

// Defines one property over several types. The body sees the type as `T`, and the case file names
// it in the draw "type".
//
//   WARPFUZZ_TYPED_PROPERTY(scale_is_finite, c, T, float, __half) { auto out = c.output<T>(...); }
#define WARPFUZZ_TYPED_PROPERTY(name, c, T, ...)                              \
  template <class T>                                                          \
  static void name##_typed_property(::warpfuzz::Case&);                       \
  WARPFUZZ_PROPERTY(name, warpfuzz_case) {                                    \
    void (*body)(::warpfuzz::Case&) = nullptr;                                \
    ::warpfuzz::draw_type<__VA_ARGS__>(warpfuzz_case, "type", [&](auto tag) { \
      body = name##_typed_property<typename decltype(tag)::type>;             \
    });                                                                       \
    body(warpfuzz_case);                                                      \
  }                                                                           \
  template <class T>                                                          \
  static void name##_typed_property([[maybe_unused]] ::warpfuzz::Case& c)

// Adds a case to a property's corpus from the source. `text` is that of a case file. Each finding
// prints one to paste.
#define WARPFUZZ_REGRESSION(property, text)                                                 \
  [[maybe_unused]] static const bool WARPFUZZ_DETAIL_JOIN(warpfuzz_regression_, __LINE__) = \
      ::warpfuzz::detail::register_regression(#property, {__FILE__, __LINE__}, text)
#define WARPFUZZ_DETAIL_JOIN(a, b) WARPFUZZ_DETAIL_JOIN_EXPANDED(a, b)
#define WARPFUZZ_DETAIL_JOIN_EXPANDED(a, b) a##b

// NOLINTEND(bugprone-macro-parentheses)
