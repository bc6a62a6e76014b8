// Where a search puts its cases: on the classes that must be rejected, and away from fatal draws.
#include <gmock/gmock.h>

#include <set>

#include "engine/running/work_time.hpp"
#include "engine/search/near_misses.hpp"
#include "sampling.hpp"

namespace warpfuzz::engine {
namespace {

Choices case_of(int length) {
  return run_draws({}, [=](Draws& d) { return d.draw("n", wf::extent(length, length)); })->choices;
}

std::set<uint64_t> lengths_picked(const NearMisses& misses) {
  Random random(1);
  std::set<uint64_t> lengths;
  for (int i = 0; i < 500; ++i) {
    if (const Choices* picked = misses.pick(random)) lengths.insert(picked->back().value);
  }
  return lengths;
}

TEST(NearMisses, AreSmallCasesOfTheTagsThatWereAlwaysRejected) {
  NearMisses misses;
  misses.learn(1, Ending::kRejected, case_of(5000));
  misses.learn(2, Ending::kAccepted, case_of(2));
  misses.learn(2, Ending::kRejected, case_of(3));
  EXPECT_THAT(lengths_picked(misses), testing::ElementsAre(5000));

  for (int i = 0; i < 100; ++i) {
    for (const int length : {4, 5, 9000}) misses.learn(1, Ending::kRejected, case_of(length));
  }
  EXPECT_THAT(lengths_picked(misses), testing::ElementsAre(4, 5));

  misses.learn(1, Ending::kKnownFinding, case_of(6));
  EXPECT_THAT(lengths_picked(misses), testing::IsEmpty());
}

TEST(Spending, ACaseIsSlowOnlyBesideTheSmallOnes) {
  Spending quick{}, compiled{};
  quick.add(3, 0.001);
  compiled.add(3, 1);
  EXPECT_FALSE(quick.is_slow(0.1));
  EXPECT_TRUE(quick.is_slow(2));
  EXPECT_FALSE(compiled.is_slow(2));
}

// Ten restarts have taken half of a long search, so each is worth 1,000 of its 10,000 cases.
TEST(Restarts, ADrawIsRiskyIfItsRestartsOutlastItsCases) {
  constexpr Key kRank[]{7}, kFlag[]{8}, kUnseen[]{9};
  Restarts restarts{.search_started = work_time() - 2e6, .lost_seconds = 1e6};
  for (int i = 1; i <= 10000; ++i) {
    restarts.note_edit(i <= 900 ? kRank : kFlag);
    if ((i <= 900 && i % 100 == 0) || i == 5000) restarts.note_restart();
  }
  EXPECT_FALSE(restarts.can_risk(kRank));
  EXPECT_TRUE(restarts.can_risk(kFlag));
  EXPECT_TRUE(restarts.can_risk(kUnseen));

  restarts.search_started -= 1e8;
  EXPECT_TRUE(restarts.can_risk(kRank));
}

}  // namespace
}  // namespace warpfuzz::engine
