// What the generator and the mutator reach, and the bridges to RapidCheck and GoogleTest.
#include <gmock/gmock.h>

#include <csignal>
#include <set>

#include "engine/cases/numbers.hpp"
#include "engine/running/journal.hpp"
#include "engine/search/mutator.hpp"
#include "sampling.hpp"
#include "warpfuzz/gtest.hpp"
#include "warpfuzz/rapidcheck.hpp"

namespace warpfuzz::engine {
namespace {

std::vector<int64_t> shape(Draws& d) {
  return {d.draw("batch", wf::extent(1, 4096)), d.draw("frames", wf::extent(1, 2000)),
          d.draw("classes", wf::extent(2, 2000))};
}

int64_t product_of(const std::vector<int64_t>& shape) { return shape[0] * shape[1] * shape[2]; }

TEST(Generator, MeetsTheEdgesOfExtents) {
  std::set<int> seen;
  for (uint64_t seed = 0; seed < 5000; ++seed) {
    seen.insert(
        run_draws({{}, seed}, [](Draws& d) { return d.draw("n", wf::extent(0, 1 << 20)); })->value);
  }
  EXPECT_THAT(seen, testing::IsSupersetOf({0, 1, 31, 32, 33, 63, 64, 65, 255, 256, 257, 1023, 1024,
                                           1025, 65535, 65536, 65537, 1 << 20}));
}

TEST(Generator, KeepsMostProductsOfExtentsSmall) {
  int small = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed)
    small += product_of(run_draws({{}, seed}, shape)->value) < (1 << 16) ? 1 : 0;
  EXPECT_GT(small, 750);
}

TEST(Generator, MakesTinyCasesAtSmallSizes) {
  const auto padded_shape = [](Draws& d) {
    std::vector<int64_t> numbers = shape(d);
    numbers.push_back(d.draw("padding", wf::integers(0, 1000)));
    return numbers;
  };
  const auto count_tiny = [&](int size) {
    int tiny = 0;
    for (uint64_t seed = 0; seed < 1000; ++seed)
      tiny += std::ranges::max(run_draws({{}, seed, size}, padded_shape)->value) <= 6 ? 1 : 0;
    return tiny;
  };
  EXPECT_THAT(count_tiny(10), testing::AllOf(testing::Gt(400), testing::Lt(600)));
  EXPECT_LT(count_tiny(kFullSize), 50);
}

TEST(Steering, LandsOnBothSidesOfEachLimit) {
  Random random(1);
  std::set<std::pair<int, bool>> reached;
  const Choices start = run_draws({}, shape)->choices;
  for (int i = 0; i < 200; ++i) {
    Choices choices = start;
    ASSERT_TRUE(steer_to_overflow(choices, random));
    const int64_t product = product_of(run_draws({choices}, shape)->value);
    for (const int bits : {29, 31, 32}) {
      const int64_t limit = int64_t{1} << bits;
      if (std::abs(product - limit) < limit / 200) reached.insert({bits, product >= limit});
    }
  }
  EXPECT_EQ(reached.size(), 6);
  Choices tiny = run_draws({}, [](Draws& d) { return d.draw("n", wf::extent(1, 1000)); })->choices;
  EXPECT_FALSE(steer_to_overflow(tiny, random));
}

TEST(Steering, AllowsForAFactorThatIsNoExtent) {
  Random random(1);
  int near_limit = 0;
  for (int i = 0; i < 100; ++i) {
    Choices choices = run_draws({}, shape)->choices;
    ASSERT_TRUE(steer_to_overflow(choices, random, {.hidden_bits = 7}));
    const int64_t elements = 128 * product_of(run_draws({choices}, shape)->value);
    near_limit += elements >= int64_t{1} << 32 && elements < int64_t{1} << 34 ? 1 : 0;
  }
  EXPECT_GT(near_limit, 15);
}

TEST(Steering, LearnsTheFactorsOfABufferAndAimsAtThem) {
  const auto sizes = [](Draws& d) {
    const auto size = wf::extent<int64_t>(1, 1 << 20);
    return std::vector{d.draw("rows", size), d.draw("beam", size), d.draw("width", size)};
  };
  BufferProducts products;
  Choices choices;
  for (int seed = 0; seed < 40; ++seed) {
    const auto run = run_draws({{}, seed}, sizes);
    const auto elements = static_cast<uint64_t>(run->value[0] * run->value[2]);
    choices = run->choices;
    const uint64_t padding = seed % 2;
    const BufferLength lengths[]{{1, 8 * elements}, {2, 8 * elements + padding}, {3, 1}, {4, 0}};
    products.learn(choices, lengths);
  }
  ASSERT_EQ(products.all().size(), 1);
  const Product product = products.all().front();
  EXPECT_EQ(product.factors, ExtentSet("101"));
  EXPECT_EQ(product.hidden_bits, 3);

  Random random(1);
  for (int i = 0; i < 100; ++i) {
    ASSERT_TRUE(steer_to_overflow(choices, random, product));
    const std::vector<int64_t> steered = run_draws({choices}, sizes)->value;
    EXPECT_NEAR(std::log2(8.0 * steered[0] * steered[2]), 31, 4);
    ASSERT_TRUE(steer_past_int(choices, random, product));
    const std::vector<int64_t> past = run_draws({choices}, sizes)->value;
    EXPECT_NEAR(std::log2(8.0 * past[0] * past[2]), 31.5, 0.45);
  }
}

TEST(Steering, TakesEachExtentPastTheHardLimitsInTurn) {
  const auto sizes = [](Draws& d) {
    return std::vector{d.draw("rows", wf::extent(0, 1 << 20)), d.draw("n", wf::extent(2, 1 << 20))};
  };
  Choices choices = run_draws({{}, 1}, sizes)->choices;
  std::vector<std::vector<int>> tried;
  while (stretch_in_turn(choices, tried.size()))
    tried.push_back(run_draws({choices}, sizes)->value);
  EXPECT_EQ(tried, (std::vector<std::vector<int>>{{65536, 2}, {1, 65536}, {1025, 2}, {1, 1025}}));
}

TEST(Steering, TakesEachExtentPastABlockWhileTheOthersAreSmall) {
  Random random(1);
  std::set<size_t> stretched;
  for (int i = 0; i < 200; ++i) {
    Choices choices = run_draws({{}, i}, shape)->choices;
    ASSERT_TRUE(stretch_one_extent(choices, random));
    const std::vector<int64_t> sizes = run_draws({choices}, shape)->value;
    const auto longest = std::ranges::find(sizes, 1025);
    if (longest != sizes.end() && product_of(sizes) <= 4 * 1025)
      stretched.insert(longest - sizes.begin());
  }
  EXPECT_EQ(stretched.size(), 3);
}

TEST(Message, PrintsWhatAStreamCan) {
  EXPECT_EQ((Message() << Layout{{2, 3}, {3, 1}, 4} << "; " << Half(0.5)).text(),
            "lengths (2, 3), strides (3, 1), offset 4; 0.5");
}

TEST(Mutator, LeavesEveryDrawInItsDomain) {
  const auto ragged = [](Draws& d) {
    const int frames = d.draw("frames", wf::extent(1, 50));
    const float scale = d.draw("scale", wf::reals(0.5f, 2.f));
    const auto rows = d.draw("rows", wf::lists(wf::lists(wf::integers(-3, frames), 1, 4), 0, 5));
    bool valid = scale >= 0.5f && scale <= 2 && rows.size() <= 5;
    for (const auto& row : rows) {
      valid &= !row.empty() && row.size() <= 4 &&
               std::ranges::all_of(row, [&](int x) { return x >= -3 && x <= frames; });
    }
    return valid;
  };
  Random random(1);
  std::set<uint64_t> distinct;
  const std::array comparisons{Comparison{UINT64_MAX, 0, 8, true}, Comparison{7, 1, 1, false}};
  const Choices other = run_draws({{}, 2}, ragged)->choices;
  Choices choices = run_draws({}, ragged)->choices;
  for (int i = 0; i < 3000; ++i) {
    i % 10 == 0 ? cross_over(choices, other, random) : mutate(choices, comparisons, random);
    const auto result = run_draws({choices, random.next()}, ragged);
    ASSERT_TRUE(result->value);
    choices = result->choices;
    distinct.insert(hash_of(choices));
  }
  EXPECT_GT(distinct.size(), 2000);
}

TEST(Mutator, HintsAtTheOtherOperandWithItsSign) {
  Choices choices =
      run_draws({}, [](Draws& d) { return d.draw("x", wf::integers<int>()); })->choices;
  choices[0].value = static_cast<uint64_t>(-5);
  for (const uint8_t bytes : {4, 8}) {
    const std::array comparisons{
        Comparison{static_cast<uint32_t>(-77), static_cast<uint32_t>(-5), bytes, true}};
    EXPECT_EQ(static_cast<int64_t>(hints_for(choices, comparisons).at(0).value), -77);
  }
}

TEST(Journal, RemembersTheHintsThatADeadWorkerTried) {
  const auto journal = make_journal();
  const uint64_t rival = 7 + journal->tried_hints.slots.size();
  EXPECT_EXIT((journal->tried_hints.insert(7), raise(SIGKILL)), testing::KilledBySignal(SIGKILL),
              "");
  EXPECT_TRUE(journal->tried_hints.contains(7));
  EXPECT_FALSE(journal->tried_hints.contains(rival));
  journal->tried_hints.insert(rival);
  EXPECT_FALSE(journal->tried_hints.contains(7));
}

TEST(RapidCheck, GeneratesAndShrinksWithinADomain) {
  const auto even = wf::filter(wf::integers(10, 1000), [](int x) { return x % 2 == 0; });
  const rc::Gen<std::vector<int>> gen = wf::gen(wf::lists(even, 1, 20));
  const auto fails = [](const std::vector<int>& values) {
    EXPECT_THAT(values, testing::Each(testing::AllOf(testing::Ge(10), testing::Le(1000))));
    return values.size() >= 2;
  };
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const auto value = gen(rc::Random(seed), 100);
    if (!fails(value.value())) continue;
    EXPECT_THAT(rc::shrinkable::findLocalMin(value, fails).first, testing::ElementsAre(10, 10));
  }
}

WARPFUZZ_PROPERTY(uploads_read_back, c) {
  const auto values =
      c.values<int16_t>("values", c.draw("count", wf::extent(0, 10000)), wf::integers<int16_t>());
  WARPFUZZ_CHECK(wf::equal(c.upload("copy", values).read(), values));
}

// Three bytes do not divide a page, so elements straddle the pages that are filled one by one.
WARPFUZZ_PROPERTY(computed_elements_straddle_pages, c) {
  using Pixel = std::array<uint8_t, 3>;
  const auto pixel = [](size_t i) { return Pixel{uint8_t(i), uint8_t(i >> 8), uint8_t(i >> 16)}; };
  const auto image = c.computed<Pixel>("image", c.draw("count", wf::extent(0, 30000)), pixel);
  WARPFUZZ_CHECK(image.all_of([&](size_t i, Pixel value) { return value == pixel(i); }));
}

WARPFUZZ_GTEST_PROPERTIES();

}  // namespace
}  // namespace warpfuzz::engine
