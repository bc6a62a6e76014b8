// The GPU-shaped domains as RapidCheck generators.
#include <gtest/gtest.h>

#include "warpfuzz/domains/layouts.hpp"
#include "warpfuzz/domains/sequences.hpp"
#include "warpfuzz/overlap.hpp"
#include "warpfuzz/rapidcheck.hpp"

namespace warpfuzz {
namespace {

// The first value of `domain` that `fails`, shrunk as RapidCheck shrinks it.
template <class Domain, class Fails>
typename Domain::value_type smallest(const Domain& domain, Fails fails) {
  constexpr uint64_t kTries = 1000;
  for (uint64_t seed = 0; seed < kTries; ++seed) {
    const auto found = gen(domain)(rc::Random(seed), rc::kNominalSize);
    if (fails(found.value())) return rc::shrinkable::findLocalMin(found, fails).first;
  }
  ADD_FAILURE() << "no value fails";
  return {};
}

TEST(Generators, LayoutsShrinkToTheSmallestOverlap) {
  const Layout layout = smallest(layouts(shapes(0, 8, 1, 64), LayoutKinds::kBroadcast),
                                 [](const Layout& each) { return find_overlap(each).has_value(); });
  EXPECT_EQ(layout, (Layout{{2}, {0}}));
}

TEST(Generators, BeamsShrinkWithTheirVocabulary) {
  const BeamConfiguration search = smallest(
      beam_configurations(128, 1000), [](const BeamConfiguration& each) { return each.beam > 64; });
  EXPECT_EQ(search.beam, 65);
  EXPECT_EQ(search.vocabulary, 65);
  EXPECT_EQ(search.blank, 0);
}

TEST(Generators, BulkDataShrinksToo) {
  const auto any_long = [](const std::vector<int>& lengths) {
    return *std::ranges::max_element(lengths) >= 7;
  };
  EXPECT_EQ(std::ranges::max(smallest(ragged_lengths(4, 0, 100), any_long)), 7);
  const auto any = [](const auto& /*value*/) { return true; };
  EXPECT_EQ(smallest(label_sequences(3, 10, 0), any), (std::vector{1, 1, 1}));
  EXPECT_EQ(smallest(log_probabilities(1, 2), any), std::vector(2, std::log(0.5F)));
}

}  // namespace
}  // namespace warpfuzz
