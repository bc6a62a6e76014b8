// The planner against models of programs, which make their own traces.
#include "engine/search/planner.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "engine/cases/data.hpp"
#include "engine/search/fuzz_session.hpp"
#include "sampling.hpp"

namespace warpfuzz::engine {
namespace {

using abi::Relation;

// Each operation of a model is a site of its own.
class Traces {
 public:
  bool less(int64_t a, int64_t b) { return add(a, b, Relation::kLess), a < b; }
  bool equal(int64_t a, int64_t b) { return add(a, b, Relation::kEqual), a == b; }
  int64_t rest(int64_t a, int64_t b) { return add(a, b, Relation::kDivide), a % b; }
  int64_t tiles(int64_t a, int64_t b) {
    return add(a + b - 1, b, Relation::kDivide, true), (a + b - 1) / b;
  }
  std::span<const abi::Trace> all() const { return traces_; }

 private:
  void add(int64_t a, int64_t b, Relation relation, bool rounds_up = false) {
    static const std::array<char, 16> sites{};
    traces_.push_back({&sites.at(traces_.size()), a, b, {relation, false, rounds_up}});
  }

  std::vector<abi::Trace> traces_;
};

// `fails` takes a Draws&, a Traces& and a Random, from which it takes its numbers.
template <class Model>
void expect_found_within(int plans, const Model& fails) {
  for (uint64_t seed = 1; seed <= 10; ++seed) {
    Planner planner;
    Random random(seed);
    bool is_found = false;
    for (int i = 0; i < plans && !is_found; ++i) {
      Choices choices;
      const std::optional<uint64_t> fill = planner.plan(choices, 1e6, random);
      Traces traces;
      const auto run =
          run_draws({fill ? choices : Choices(), fill.value_or(random.next()), kFillSize},
                    [&](Draws& d) { return fails(d, traces, Random(seed)); });
      planner.learn(run->choices, traces.all(), std::exp2(extent_bits(run->choices)), true,
                    fill.has_value());
      is_found = run->value;
    }
    EXPECT_TRUE(is_found) << "seed " << seed;
  }
}

int64_t any_size(Draws& d, const char* name) { return d.draw(name, wf::extent(1, 1 << 20)); }
int64_t any_number(Random& random) { return 20 + static_cast<int64_t>(random.below(900)); }

TEST(Planner, CombinesAThresholdWithATileOfAnyNumbers) {
  expect_found_within(500, [](Draws& d, Traces& t, Random numbers) {
    const int64_t rows = any_size(d, "rows"), width = any_size(d, "width");
    const int64_t tile = any_number(numbers), limit = 3 * any_number(numbers);
    t.tiles(rows, tile);
    return t.less(limit, width) && rows > tile && rows % tile == 1;
  });
}

TEST(Planner, MovesOnWithRealsThatDoNotRepeat) {
  constexpr uint64_t kConstant = 43;
  const Range reals{.type = Type::kDouble, .high = from_real(Type::kDouble, 1)};
  Planner planner;
  Random random(1);
  Choices base = run_draws({}, [](Draws& d) { return any_size(d, "rows"); })->choices;
  base.push_back({.key = key_of("in"), .kind = Kind::kData, .range = reals, .value = kConstant});
  planner.learn(base, {}, 1, true, false);
  Choices choices;
  for (int i = 0; i < 100 && planner.base().empty(); ++i) planner.plan(choices, 1e6, random);
  ASSERT_EQ(choices.size(), base.size());
  std::array<uint64_t, 2> given{}, moved{};
  generate_data(kConstant, reals, 0, given);
  generate_data(choices.back().value, reals, 0, moved);
  EXPECT_EQ(given[0], given[1]);
  EXPECT_NE(moved[0], moved[1]);
}

TEST(Planner, SolvesProductsAndSums) {
  expect_found_within(500, [](Draws& d, Traces& t, Random numbers) {
    const int64_t a = any_size(d, "a"), b = any_size(d, "b"), c = any_size(d, "c");
    const int64_t tile = any_number(numbers) | 1, total = tile + any_number(numbers);
    return t.less(3, a) && t.less(3, b) && t.equal(t.rest(a * b, tile), 0) &&
           t.equal(a + b + 2 * c, 2 * total);
  });
}

TEST(Planner, SolvesACountOfTilesWithItsRemainder) {
  expect_found_within(500, [](Draws& d, Traces& t, Random numbers) {
    const int64_t n = any_size(d, "n"), tile = any_number(numbers);
    return t.equal(t.tiles(n, tile), 53) && t.equal(t.rest(n, tile), 17);
  });
}

TEST(Planner, CoversTriplesThatNoBranchTests) {
  expect_found_within(2000, [](Draws& d, Traces& t, Random numbers) {
    const int64_t m = any_size(d, "m"), n = any_size(d, "n");
    const int64_t mode = d.draw("mode", wf::integers(0, 5));
    const int64_t high = any_number(numbers) / 4, wide = any_number(numbers) / 4;
    const int64_t rows = t.rest(m, high), columns = t.rest(n, wide);
    return rows == high - 1 && columns == 0 && mode == 4;
  });
}

TEST(Planner, RaisesTheDrawThatBoundsAnother) {
  expect_found_within(200, [](Draws& d, Traces& t, Random numbers) {
    const int64_t n = any_size(d, "n"), k = d.draw("k", wf::extent<int64_t>(1, n));
    return t.equal(k, 100 * any_number(numbers));
  });
}

TEST(Readings, TakeTheStepOfALoopAsADivisor) {
  const char site = 0;
  std::vector<abi::Trace> traces;
  for (uint8_t turn = 0; turn < 6; ++turn)  // Two rows of four turns.
    traces.push_back({&site, turn % 4 * 96, 200, {Relation::kLess}, turn});
  const Reading last = read_traces(traces).back();
  EXPECT_EQ(std::tuple(last.form, last.a, last.b), std::tuple(Form::kDivision, 200, 96));
}

TEST(Readings, TakeMasksAndShiftsAsDivisors) {
  const auto divisor = [](Relation relation, int64_t b) {
    return read_traces(std::array{abi::Trace{nullptr, 1000, b, {relation}}}).at(0).b;
  };
  EXPECT_EQ(divisor(Relation::kShift, 5), 32);
  EXPECT_EQ(divisor(Relation::kMask, 63), 64);
  EXPECT_EQ(divisor(Relation::kMask, ~7), 8);
  EXPECT_EQ(divisor(Relation::kMask, 4), 8);
}

TEST(TinyCases, HaveEveryOrderOfAxesOnce) {
  const auto layout = [](Draws& d) {
    return d.draw("from", wf::layouts(wf::shapes(1, 4, 1, 1 << 16), wf::LayoutKinds::kPermuted));
  };
  TinyCases tiny;
  Random random(1);
  std::set<std::vector<size_t>> orders;
  size_t cases = 0;
  for (; !tiny.is_done(); ++cases) {
    const Choices given = tiny.next();
    const auto run = run_draws({given, plain_seed(random.next())}, layout);
    tiny.learn(run->choices, random);
    EXPECT_THAT(run->value.lengths, testing::Each(testing::AnyOf(2, 3)));
    EXPECT_EQ(std::ranges::min(run->value.strides), 1);
    std::vector<size_t> order;
    for (const int64_t stride : run->value.strides)
      order.push_back(
          std::ranges::count_if(run->value.strides, [&](auto s) { return s < stride; }));
    orders.insert(order);
  }
  EXPECT_EQ(cases, 1 + 2 + 6 + 24);
  EXPECT_EQ(orders.size(), cases);
}

}  // namespace
}  // namespace warpfuzz::engine
