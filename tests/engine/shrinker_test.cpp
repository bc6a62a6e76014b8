// The shrinker reaches known minima. Each challenge prints its mean number of evaluations.
#include <gtest/gtest.h>

#include <cstdio>
#include <map>

#include "shrinking_challenge.hpp"
#include "warpfuzz/domains/layouts.hpp"

namespace warpfuzz::engine::challenge {
namespace {

class Challenge : public testing::TestWithParam<size_t> {};

TEST_P(Challenge, ReachesTheMinimumFromNearlyEverySeed) {
  constexpr int kSeeds = 100;
  const Problem& problem = kProblems[GetParam()];
  std::map<std::string, int> results;
  size_t evaluations = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    const Solution solution = solve(problem, seed);
    ++results[solution.value];
    evaluations += solution.evaluations;
  }
  std::printf("%s: %d of %d minimal, mean evaluations %zu\n", problem.name,
              results[problem.minimum], kSeeds, evaluations / kSeeds);
  const int local = problem.local_minimum != nullptr ? results[problem.local_minimum] : 0;
  EXPECT_GE(results[problem.minimum] + local, 95) << testing::PrintToString(results);
}

INSTANTIATE_TEST_SUITE_P(Shrinking, Challenge, testing::Range<size_t>(0, std::size(kProblems)),
                         [](const auto& test) { return kProblems[test.param].name; });

void expect_minimum(Attempt attempt, const char* minimum) {
  for (int seed = 0; seed < 10; ++seed)
    EXPECT_EQ(solve({"", attempt, minimum}, seed).value, minimum) << seed;
}

TEST(Shrinker, LowersDependentDrawsTogether) {
  expect_minimum(
      [](Draws& d) {
        const int vocabulary = d.draw("vocabulary", wf::extent(1, 1024));
        const int beam = d.draw("beam", wf::extent(1, std::min(vocabulary, 128)));
        const int blank = d.draw("blank", wf::integers(0, vocabulary - 1));
        return failure_if(beam > 64 && blank == vocabulary - 1, Ints{vocabulary, beam, blank});
      },
      "[65, 65, 64]");
}

TEST(Shrinker, FindsTheFirstOfFailuresThatComeAndGo) {
  expect_minimum(
      [](Draws& d) {
        const int width = d.draw("width", wf::extent(1, 1 << 16));
        return failure_if(width > 1000 && width % 128 == 1, width);
      },
      "1025");
}

TEST(Shrinker, RunsNothingLargerAfterASmallValueHasFailed) {
  const auto attempt = [](Draws& d) {
    const int n = d.draw("n", wf::integers(0, INT32_MAX));
    return failure_if(n >= 2, Ints{n});
  };
  for (int seed = 0; seed < 10; ++seed) {
    const Solution solution = solve({"", attempt, "[2]"}, seed);
    EXPECT_EQ(solution.value, "[2]");
    EXPECT_LE(solution.evaluations, 6) << seed;
  }
}

TEST(Shrinker, TradesOneExtentForAnother) {
  expect_minimum(
      [](Draws& d) {
        const int rows = d.draw("rows", wf::extent(1, 1000)),
                  width = d.draw("width", wf::extent(1, 100));
        return failure_if(rows * width > 250, Ints{rows, width});
      },
      "[3, 84]");
}

TEST(Shrinker, ReachesAPaddedLayoutFromOtherKinds) {
  expect_minimum(
      [](Draws& d) {
        const auto kinds = LayoutKinds::kBroadcast | LayoutKinds::kLarge | LayoutKinds::kPadded;
        const Layout view = d.draw("view", wf::layouts({2, 1}, kinds | LayoutKinds::kDenseRows));
        return failure_if(view.strides[0] != 1, view.strides);
      },
      "[2, 1]");
}

TEST(Shrinker, FollowsAHugeProductInFewRuns) {
  const auto volume = [](Draws& d) {
    const auto side = wf::extent<int64_t>(1, 1 << 24);
    return std::vector{d.draw("depth", side), d.draw("height", side), d.draw("width", side)};
  };
  const auto still_fails = [&](const Choices& candidate) -> std::optional<Choices> {
    const auto run = run_draws({candidate}, volume);
    if (run->value[1] * run->value[2] <= INT32_MAX) return std::nullopt;
    return run->choices;
  };
  Random random(1);
  for (int i = 0; i < 10; ++i) {
    Choices start = run_draws({}, volume)->choices;
    start[0].value = 1 + random.below(4);
    start[1].value = 300 + random.below(1 << 2 * i);
    start[2].value = (uint64_t{1} << 31) / start[1].value + 1 + random.below(1000);
    const Shrunk least = shrink(start, still_fails, [] { return false; });
    EXPECT_EQ(run_draws({least.choices}, volume)->value, (std::vector<int64_t>{1, 128, 1 << 24}));
    EXPECT_LT(least.evaluations, 150);
  }
}

TEST(Shrinker, DeletesTurnsOfALoop) {
  expect_minimum(
      [](Draws& d) {
        Ints all;
        for (int turns = d.draw("turns", wf::integers(0, 20)); turns > 0; --turns) {
          all.push_back(d.draw("a", wf::integers(0, 100)));
          all.push_back(d.draw("b", wf::integers(0, 100)));
        }
        return failure_if(!all.empty() && all.back() > 50, all);
      },
      "[0, 51]");
}

TEST(Shrinker, ShortensListsThatShareALength) {
  expect_minimum(
      [](Draws& d) {
        const int batch = d.draw("batch", wf::extent(1, 30));
        const Ints frames = d.draw("frames", wf::lists(wf::integers(0, 50), batch, batch));
        const Ints labels = d.draw("labels", wf::lists(wf::integers(0, 50), batch, batch));
        return failure_if(frames.back() > 5 && labels.back() > frames.back(),
                          Nested{frames, labels});
      },
      "[[6], [7]]");
}

TEST(Shrinker, DeletesTheFirstItemOfEveryBuffer) {
  expect_minimum(
      [](Draws& d) {
        const int batch = d.draw("batch", wf::extent(1, 8));
        const auto frames = d.draw("frames", wf::ragged_lengths(batch, 0, 3));
        const auto labels = d.draw("labels", wf::ragged_lengths(batch, 0, 3));
        bool fails = false;
        for (int i = 0; i < batch; ++i) fails |= frames[i] == 2 && labels[i] == 1;
        return failure_if(fails, batch);
      },
      "1");
}

TEST(Shrinker, PrefersWholeNumbersAndShortFractions) {
  expect_minimum(
      [](Draws& d) {
        const double x = d.draw("x", wf::reals<double>());
        const float y = d.draw("y", wf::reals(0.f, 1.f));
        return failure_if(x < -99.5 && y > 0.6f && y < 0.9f, std::vector<double>{x, y});
      },
      "[-100, 0.75]");
}

TEST(Shrinker, StopsWhenTold) {
  const auto start = run_draws({{}, 7}, any_ints);
  int runs = 0;
  const Shrunk shrunk = shrink(
      start->choices, [&](const Choices&) { return ++runs, std::nullopt; },
      [&] { return runs == 3; });
  EXPECT_EQ(shrunk.evaluations, 3);
  EXPECT_FALSE(shrunk.finished);
}

}  // namespace
}  // namespace warpfuzz::engine::challenge
