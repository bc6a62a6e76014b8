// The modifiers of a PTX instruction that its builtin gets as bits of its last argument.
// The others, and the types, are part of the builtin's name.
#pragma once

#include <cstdint>

namespace warpfuzz::compiler::ptx {

enum Flags : uint32_t {
  kRoundingMask = 7,  // An abi::Rounding.
  kToInteger = 1 << 3,
  kFlush = 1 << 4,  // .ftz
  kSaturate = 1 << 5,
  kFinite = 1 << 6,  // .satfinite
  kRelu = 1 << 7,
  kKeepNan = 1 << 8,  // .NaN
  kApproximate = 1 << 9,

  // A comparison is the set of outcomes for which it holds.
  kLess = 1 << 10,
  kEqual = 1 << 11,
  kGreater = 1 << 12,
  kUnordered = 1 << 13,

  // The packed video instructions, whose three types would make for too many builtins.
  kSignedResult = 1 << 14,
  kSignedA = 1 << 15,
  kSignedB = 1 << 16,
  kAccumulate = 1 << 17,
};

}  // namespace warpfuzz::compiler::ptx
