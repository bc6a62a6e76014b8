// Tells which of the operations behind a value wrapped, and puts that in words.
#pragma once

#include <span>
#include <string>

#include "abi/block.hpp"

namespace warpfuzz::device {

// `too_large` says that the exact value is above the actual one.
const abi::Arithmetic& culprit(std::span<const abi::Arithmetic> operations, bool too_large);
std::string describe(const abi::Arithmetic& operation, const std::string& subject);

}  // namespace warpfuzz::device
