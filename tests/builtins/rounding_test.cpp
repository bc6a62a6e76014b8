// The conversions behind the narrow formats, on every pattern of each.
#include <gtest/gtest.h>

#include <cmath>

#include "abi/services.hpp"

namespace warpfuzz::abi {
namespace {

struct Limits {
  Format format;
  uint32_t largest_bits;
  double largest;
  double smallest;
};

constexpr Limits kLimits[] = {
    {Format::kHalf, 0x7bff, 65504, 0x1p-24}, {Format::kBrainFloat, 0x7f7f, 0x1.fep127, 0x1p-133},
    {Format::kE4M3, 0x7e, 448, 0x1p-9},      {Format::kE5M2, 0x7b, 57344, 0x1p-16},
    {Format::kE4M3Fnuz, 0x7f, 240, 0x1p-10}, {Format::kE5M2Fnuz, 0x7f, 57344, 0x1p-17},
};

TEST(Rounding, FormatsHaveTheirPublishedRanges) {
  for (const auto& [format, largest_bits, largest, smallest] : kLimits) {
    EXPECT_EQ(__wf_widen(largest_bits, format), largest);
    EXPECT_EQ(__wf_widen(1, format), smallest);
    EXPECT_FALSE(std::isfinite(
        __wf_widen(__wf_narrow(largest * 2, format, Rounding::kNearest, false), format)));
    EXPECT_EQ(__wf_narrow(INFINITY, format, Rounding::kNearest, true), largest_bits);
    EXPECT_TRUE(std::isnan(__wf_widen(__wf_narrow(NAN, format, Rounding::kNearest, true), format)));
  }
}

TEST(Rounding, EveryMidpointGoesWhereItsModeSays) {
  for (const Limits& limits : kLimits) {
    for (uint32_t bits = 0; bits < limits.largest_bits; ++bits) {
      const double below = __wf_widen(bits, limits.format);
      const double middle = (below + __wf_widen(bits + 1, limits.format)) / 2;
      const auto narrow = [&](double x, Rounding mode) {
        return __wf_narrow(x, limits.format, mode, false);
      };
      ASSERT_EQ(narrow(below, Rounding::kUp), bits);
      ASSERT_EQ(narrow(middle, Rounding::kNearest), bits + bits % 2);
      ASSERT_EQ(narrow(middle, Rounding::kNearestAway), bits + 1);
      ASSERT_EQ(narrow(middle, Rounding::kUp), bits + 1);
      ASSERT_EQ(narrow(middle, Rounding::kDown), bits);
      ASSERT_EQ(__wf_widen(narrow(-middle, Rounding::kZero), limits.format), -below);
    }
  }
}

}  // namespace
}  // namespace warpfuzz::abi
