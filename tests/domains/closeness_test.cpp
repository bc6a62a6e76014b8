// Tolerances, and the 16-bit formats that they measure in.
#include "warpfuzz/closeness.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>

namespace warpfuzz {
namespace {

using testing::HasSubstr;

TEST(Closeness, EachToleranceHasItsEdge) {
  EXPECT_TRUE(is_close(1.5, 1.0, absolute(0.5)));
  EXPECT_FALSE(is_close(1.5, 1.0, absolute(0.49)));
  EXPECT_TRUE(is_close(-110.0, -100.0, relative(0.1)));
  EXPECT_FALSE(is_close(-111.0, -100.0, relative(0.1)));
  EXPECT_TRUE(is_close(-111.0, -100.0, relative(0.1) + absolute(1)));
}

TEST(Closeness, UlpsAreThoseOfTheResultsType) {
  EXPECT_TRUE(is_close(1 + 0x1p-22F, 1.0, ulps(2)));
  EXPECT_FALSE(is_close(1 + 0x1p-22F, 1.0, ulps(1)));
  EXPECT_FALSE(is_close(1 + 0x1p-22, 1.0, ulps(1000)));
  EXPECT_TRUE(is_close(Half(1 + 0x1p-10), 1.0, ulps(1)));
  EXPECT_FALSE(is_close(Half(1 + 0x1p-9), 1.0, ulps(1)));
  EXPECT_TRUE(is_close(BFloat16(1 + 0x1p-7), 1.0, ulps(1)));
  EXPECT_TRUE(is_close(Half(0x1p-24), 0.0, ulps(1)));
  EXPECT_FALSE(is_close(Half(0x1p-23), 0.0, ulps(1)));
}

TEST(Closeness, NonFiniteValuesMatchOnlyThemselves) {
  const Tolerance wide = absolute(1e300) + relative(1);
  EXPECT_TRUE(is_close(INFINITY, INFINITY, {}));
  EXPECT_TRUE(is_close(NAN, NAN, {}));
  EXPECT_FALSE(is_close(1.0, INFINITY, wide));
  EXPECT_FALSE(is_close(-INFINITY, INFINITY, wide));
  EXPECT_FALSE(is_close(NAN, 1.0, wide));
  EXPECT_EQ(is_close(INFINITY, 1.0, wide).explanation(), "got inf, not 1");
}

TEST(Closeness, NamesTheElementFurthestBeyondItsTolerance) {
  const std::vector<double> expected{1000, 1, 10, 5};
  const Verdict verdict = all_close(std::vector<float>{1200, 1, 20, 5}, expected, relative(0.125));
  EXPECT_EQ(verdict.explanation(),
            "2 of 4 elements are off, worst of all element 2: got 20, not 10 within 1.25");
  EXPECT_THAT(all_close(std::vector<float>{1}, expected, {}).explanation(), HasSubstr("not 4"));
}

TEST(Float16, HalfMatchesTheCompilersOnEveryPatternAndTie) {
  for (uint32_t bits = 0; bits <= 0xffff; ++bits) {
    const float value = std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
    ASSERT_TRUE(is_close(Half::from_bits(bits), value, {})) << bits;
    const double tie = (double{value} + Half::from_bits(bits + 1)) / 2;
    if (std::isnan(tie)) continue;
    for (const double x : {double{value}, tie, tie * (1 - 1e-12), tie * (1 + 1e-12)}) {
      ASSERT_EQ(Half(x).bits(), std::bit_cast<uint16_t>(static_cast<_Float16>(x))) << x;
    }
  }
  EXPECT_EQ(Half(65519.9).bits(), 0x7bff);
  EXPECT_EQ(Half(65520).bits(), 0x7c00);
  EXPECT_EQ(Half(-1e300).bits(), 0xfc00);
}

TEST(Float16, BFloat16IsTheTopOfAFloat) {
  for (uint32_t bits = 0; bits <= 0xffff; ++bits) {
    const auto value = std::bit_cast<float>(bits << 16);
    ASSERT_TRUE(is_close(BFloat16::from_bits(bits), value, {})) << bits;
    if (!std::isfinite(value)) continue;
    ASSERT_EQ(BFloat16(value).bits(), bits);
    ASSERT_EQ(BFloat16(std::bit_cast<float>(bits << 16 | 0x8000)).bits(), bits + bits % 2);
  }
}

}  // namespace
}  // namespace warpfuzz
