// The time that a search's cases have taken, by the product of their extents, and the share of it
// that each size may have.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace warpfuzz::engine {

struct Spending {
  static constexpr size_t kClasses = 5;
  // In place of the clock, for a search that its seed must repeat.
  static double usual_seconds(double extent_bits);

  std::array<double, kClasses> seconds;
  std::array<uint64_t, kClasses> cases;
  // The planner's cases are counted apart, so that they leave mutation its shares.
  double planned_seconds;
  uint64_t planned_cases;
  uint64_t stretches;     // The turns of stretch_in_turn so far.
  uint64_t huge_buffers;  // And those of steer_past_int.

  void add(double extent_bits, double case_seconds);
  // Whether cases of this size have so far had no more than their share of the time.
  bool can_afford(double extent_bits) const;
  // Whether the planner has had no more than this part of mutation's time on all but huge cases.
  bool can_afford_a_plan(double share) const;
  // Whether cases of this size lie around 2^31 or beyond, and cost more than small ones.
  bool is_huge_and_dear(double extent_bits) const;
  // Whether a case took so long that it should run again only to be mutated.
  bool is_slow(double case_seconds) const;
  // Whether small cases have had half of the time.
  bool is_mostly_small() const;
  // Whether the cases around 2^31 have had well under their share.
  bool neglects_huge_cases() const;

 private:
  double total() const;
  // Whether a class has cost little more than small cases, as in a validator.
  bool is_cheap(size_t which) const;
};

}  // namespace warpfuzz::engine
