// What the domains of a case built from their draws, such as a layout's strides, for its report.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "warpfuzz/detail/engine.hpp"

namespace warpfuzz::engine {

class BuiltValues {
 public:
  void add(std::string_view draw, std::span<const detail::Part> parts);
  void clear() { text_.clear(); }
  // A line for each draw: "out" has lengths (2, 3), strides (4, 1), offset (0).
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace warpfuzz::engine
