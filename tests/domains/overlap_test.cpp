// The layout oracles, against enumeration and at sizes that cannot be enumerated.
#include "warpfuzz/overlap.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace warpfuzz {
namespace {

constexpr int64_t kMax = std::numeric_limits<int64_t>::max();
constexpr int64_t kMin = std::numeric_limits<int64_t>::min();

std::multiset<int64_t> positions_of(const Layout& layout) {
  std::multiset<int64_t> positions;
  for_each_index(layout.lengths, [&](const Index& i) { positions.insert(layout.position(i)); });
  return positions;
}

bool is_witness(const Layout& layout, const Overlap& overlap) {
  detail::Wide distance = 0;
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    const auto [low, high] = std::minmax(overlap.first[axis], overlap.second[axis]);
    if (low < 0 || high >= layout.lengths[axis]) return false;
    distance += detail::Wide{overlap.first[axis] - overlap.second[axis]} * layout.strides[axis];
  }
  return distance == 0 && overlap.first != overlap.second;
}

Layout random_layout(std::mt19937& random) {
  const auto below = [&](int64_t n) { return static_cast<int64_t>(random() % n); };
  const int64_t rank = below(9);
  const int64_t spread = int64_t{2} << below(rank + 4);
  Layout layout{{}, {}, below(5)};
  for (int64_t axis = 0; axis < rank; ++axis) {
    layout.lengths.push_back(below(50) == 0 ? 0 : 1 + below(rank > 4 ? 2 : 12 / rank + 2));
    layout.strides.push_back(below(2 * spread + 1) - spread);
  }
  return layout;
}

TEST(Overlap, AgreesWithEnumeration) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  int overlapping = 0;
  int interleaved = 0;
  for (int i = 0; i < 10000; ++i) {
    const Layout layout = random_layout(random);
    const auto positions = positions_of(layout);
    const bool collides = std::adjacent_find(positions.begin(), positions.end()) != positions.end();
    const auto overlap = find_overlap(layout);
    ASSERT_EQ(overlap.has_value(), collides) << layout;
    ASSERT_TRUE(!overlap || is_witness(layout, *overlap)) << layout << ": " << *overlap;
    ASSERT_FALSE(collides && is_nested(layout)) << layout;
    if (!positions.empty()) {
      ASSERT_EQ(bounds_of(layout)->begin, *positions.begin()) << layout;
      ASSERT_EQ(bounds_of(layout)->end, *positions.rbegin() + 1) << layout;
    }
    overlapping += collides ? 1 : 0;
    interleaved += !collides && !is_nested(layout) ? 1 : 0;
  }
  EXPECT_GT(overlapping, 1000);
  EXPECT_GT(interleaved, 1000);
}

TEST(Overlap, NamesTheCollidingIndices) {
  const auto overlap = find_overlap({{2, 3}, {2, 1}});
  ASSERT_TRUE(overlap);
  EXPECT_EQ(testing::PrintToString(*overlap), "(0, 2) and (1, 0) are the same element");
}

TEST(Overlap, IsExactForHugeLayouts) {
  constexpr int64_t kBig = int64_t{1} << 31;
  // Coprime strides first collide after as many steps as the other stride is long.
  EXPECT_FALSE(find_overlap({{kBig + 1, kBig + 5}, {kBig, kBig + 1}}));
  for (const Layout& layout : std::vector<Layout>{
           {{kBig + 2, kBig + 1}, {kBig, kBig + 1}},
           {{2, 2, 2}, {kMax, kMin, 1}},
           {{kMax, kMax, kMax}, {kMax, kMax - 2, kMin + 5}},
           {{kBig, kBig, kBig, kBig}, {1000003, 99999989, 7000000001, 123456789011}}}) {
    const auto overlap = find_overlap(layout);
    ASSERT_TRUE(overlap) << layout;
    EXPECT_TRUE(is_witness(layout, *overlap)) << layout << ": " << *overlap;
  }
}

TEST(Layout, NestingIgnoresOrderSignAndAxesOfOne) {
  EXPECT_TRUE(is_nested({{}, {}}));
  EXPECT_TRUE(is_nested({{3, 1, 4}, {2, 0, -6}}));
  EXPECT_FALSE(is_nested({{3, 4}, {2, 5}}));
  EXPECT_FALSE(is_nested({{2}, {0}}));
  EXPECT_EQ(packed_layout({2, 3, 4}).strides, (Index{12, 4, 1}));
}

TEST(Layout, FlawNamesTheFirstReasonAgainstWriting) {
  EXPECT_EQ(flaw_of({{3, 4}, {2, 5}}, 4), nullptr);
  EXPECT_EQ(flaw_of({{1, 4}, {0, -1}, 3}, 4), nullptr);
  EXPECT_EQ(flaw_of({{0, 4}, {0, 0}}, 4), nullptr);
  EXPECT_STREQ(flaw_of({{2, 2}, {0, -1}}, 4), "before the buffer");
  EXPECT_STREQ(flaw_of({{2, 2}, {0, kMax / 4}}, 4), "too large to address");
  EXPECT_STREQ(flaw_of({{3, 2}, {kMin, 1}}, 4), "too large to address");
  EXPECT_STREQ(flaw_of({{2, 2}, {-1, 0}, 1}, 4), "zero stride");
  EXPECT_STREQ(flaw_of({{2, 3}, {-2, 1}, 2}, 4), "overlap with a negative stride");
  EXPECT_STREQ(flaw_of({{2, 3}, {2, 1}}, 4), "overlap with a unit stride");
  EXPECT_STREQ(flaw_of({{2, 4, 1}, {4, 2, 1}}, 4), "overlap without a unit stride");
}

TEST(Layout, AddressableMeansInsideABufferOf63Bits) {
  EXPECT_TRUE(is_addressable({{3}, {-2}, 4}, 4));
  EXPECT_FALSE(is_addressable({{3}, {-2}, 3}, 4));
  EXPECT_TRUE(is_addressable({{2}, {kMax / 4 - 1}}, 4));
  EXPECT_FALSE(is_addressable({{2}, {kMax / 4}}, 4));
  EXPECT_FALSE(bounds_of({{kMax, kMax, kMax}, {kMax, kMax, kMax}}));
}

}  // namespace
}  // namespace warpfuzz
