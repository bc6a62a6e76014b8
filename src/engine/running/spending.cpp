#include "engine/running/spending.hpp"

#include <algorithm>
#include <numeric>

namespace warpfuzz::engine {
namespace {

// The last class holds the cases around 2^31. Small cases keep at least half of the time.
constexpr size_t kHuge = Spending::kClasses - 1;
constexpr std::array<double, Spending::kClasses> kShares{1, 0.15, 0.07, 0.03, 0.25};

size_t class_of(double extent_bits) {
  constexpr std::array<double, kHuge> kLimits{13, 17, 22, 27.5};
  return std::ranges::lower_bound(kLimits, extent_bits) - kLimits.begin();
}

}  // namespace

double Spending::usual_seconds(double extent_bits) {
  constexpr std::array<double, kClasses> kSeconds{0.001, 0.01, 0.1, 0.2, 0.2};
  return kSeconds[class_of(extent_bits)];
}

void Spending::add(double extent_bits, double case_seconds) {
  seconds[class_of(extent_bits)] += case_seconds;
  ++cases[class_of(extent_bits)];
}

double Spending::total() const { return std::accumulate(seconds.begin(), seconds.end(), 0.0); }

bool Spending::can_afford(double extent_bits) const {
  // Small cases come first, as they find most faults and give the measure for the others.
  constexpr double kHeadStart = 0.02;
  constexpr uint64_t kHeadStartCases = 500;
  const size_t which = class_of(extent_bits);
  if (which == 0 || (cases[which] == 0 && cases[0] >= kHeadStartCases)) return true;
  // Huge cases are few, so they keep their share of all the time, the planner's included.
  const double whole = total() + (which == kHuge ? planned_seconds : 0);
  return is_cheap(which) || seconds[which] + kHeadStart < kShares[which] * whole;
}

bool Spending::can_afford_a_plan(double share) const {
  return planned_seconds <= share * (total() - seconds[kHuge]);
}

bool Spending::is_cheap(size_t which) const {
  return cases[which] > 0 && cases[0] > 0 &&
         seconds[which] / cases[which] < 2 * seconds[0] / cases[0];
}

bool Spending::is_huge_and_dear(double extent_bits) const {
  return class_of(extent_bits) == kHuge && !is_cheap(kHuge);
}

bool Spending::is_slow(double case_seconds) const {
  constexpr double kLeastSeconds = 0.5;
  constexpr double kSmallCases = 4;
  return cases[0] > 0 &&
         case_seconds > std::max(kLeastSeconds, kSmallCases * seconds[0] / cases[0]);
}

bool Spending::is_mostly_small() const { return 2 * seconds[0] >= total(); }

bool Spending::neglects_huge_cases() const {
  return seconds[kHuge] < 0.75 * kShares[kHuge] * total();
}

}  // namespace warpfuzz::engine
