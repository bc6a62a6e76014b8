// The oracle for NaN and infinities.
#pragma once

#include <type_traits>
#include <vector>

#include "warpfuzz/buffer.hpp"
#include "warpfuzz/verdict.hpp"

namespace warpfuzz {
namespace detail {

struct FirstNonFinite {
  bool found = false;
  size_t index = 0;
  double value = 0;

  Verdict verdict(size_t size, const void* element) const {
    if (!found) return Verdict::pass();
    return Verdict::fail("element ", index, " of ", size, " is ", value).due_to_non_finite(element);
  }
};

// Looks at the exponent's bits, which a build with fast math cannot assume away.
template <class T>
WARPFUZZ_DETAIL_UNINSTRUMENTED bool find_non_finite(void* result, size_t first, size_t count,
                                                    const void* elements) {
  using Wide = std::conditional_t<std::is_arithmetic_v<T>, double, float>;
  constexpr uint64_t kExponent = uint64_t{0x7ff} << 52;
  for (size_t i = 0; i < count; ++i) {
    const double value = static_cast<Wide>(static_cast<const T*>(elements)[i]);
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof bits);
    if ((bits & kExponent) != kExponent) continue;
    *static_cast<FirstNonFinite*>(result) = {true, first + i, value};
    return false;
  }
  return true;
}

}  // namespace detail

// Whether no element is NaN or infinite. A failure names the first that is, and the kernel line
// where that value arose.
//   WARPFUZZ_CHECK(wf::all_finite(out));
template <class T>
Verdict all_finite(const Buffer<T>& buffer) {
  constexpr bool kIsPlain = std::is_same_v<T, float> || std::is_same_v<T, double>;
  if (kIsPlain && detail::is_known_finite(buffer.data())) return Verdict::pass();
  detail::FirstNonFinite result;
  detail::visit_elements(buffer.data(), detail::find_non_finite<T>, &result);
  return result.verdict(buffer.size(), buffer.data() + result.index);
}

template <class T>
Verdict all_finite(const std::vector<T>& values) {
  detail::FirstNonFinite result;
  detail::find_non_finite<T>(&result, 0, values.size(), values.data());
  return result.verdict(values.size(), nullptr);
}

}  // namespace warpfuzz
