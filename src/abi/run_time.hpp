// What hiprtc and the compiler that it starts agree on.
#pragma once

#include <string_view>

namespace warpfuzz::abi {

// With a number from zero, the variables that hiprtc adds to a source to hold its name expressions.
inline constexpr std::string_view kNameExpressionPrefix = "__warpfuzz_name_expression_";

}  // namespace warpfuzz::abi
