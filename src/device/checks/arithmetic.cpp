#include "device/checks/arithmetic.hpp"

#include <algorithm>
#include <array>

namespace warpfuzz::device {
namespace {

using abi::Arithmetic;

int64_t exact_result(const Arithmetic& operation) {
  const uint64_t a = operation.a;
  const uint64_t b = operation.b;
  const std::array<uint64_t, 6> results{a + b, a - b, a * b, a << (b & 63), a, 0};
  return static_cast<int64_t>(results[operation.description.kind]);
}

}  // namespace

// Earlier wraps may have cancelled, so the one to blame is the first that goes the way the address
// does, and for choice one that no type of 32 bits could hold.
const Arithmetic& culprit(std::span<const Arithmetic> operations, bool too_large) {
  const auto first = [&](int64_t least, int64_t most) -> const Arithmetic* {
    const auto found = std::ranges::find_if(operations, [&](const Arithmetic& operation) {
      const int64_t result = exact_result(operation);
      if (operation.description.is_signed != 0) return result < INT32_MIN || result > INT32_MAX;
      return result < least || result > most;
    });
    return found == operations.end() ? nullptr : &*found;
  };
  if (const Arithmetic* found = first(INT32_MIN, UINT32_MAX)) return *found;
  if (const Arithmetic* found = too_large ? first(INT32_MIN, INT32_MAX) : first(0, UINT32_MAX)) {
    return *found;
  }
  const auto lost = std::ranges::find(operations, Arithmetic::kOperandsLost,
                                      [](const Arithmetic& one) { return one.description.kind; });
  return lost != operations.end() ? *lost : operations.back();
}

std::string describe(const Arithmetic& operation, const std::string& subject) {
  const auto [site, kind, is_signed] = operation.description;
  if (kind == Arithmetic::kOperandsLost) return subject + " wrapped in arithmetic such as this:";
  const int64_t result = exact_result(operation);
  if (kind == Arithmetic::kNarrow) {
    return subject + " was narrowed from " + std::to_string(result) + " to 32 bits here:";
  }
  constexpr std::array kSigns{" + ", " - ", " * ", " << "};
  std::string outcome = "is then taken as unsigned";
  if (is_signed != 0 ? result != static_cast<int32_t>(result) : result < 0 || result > UINT32_MAX) {
    outcome = is_signed != 0
                  ? "wraps to the int " + std::to_string(static_cast<int32_t>(result))
                  : "wraps to the unsigned " + std::to_string(static_cast<uint32_t>(result));
  } else if (result > INT32_MAX) {
    outcome = "is then taken as the int " + std::to_string(static_cast<int32_t>(result));
  }
  return subject + " comes from " + std::to_string(operation.a) + kSigns[kind] +
         std::to_string(operation.b) + " = " + std::to_string(result) + ", which " + outcome + ':';
}

}  // namespace warpfuzz::device
