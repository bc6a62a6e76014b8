// Aims a case's extents at the limits of 32-bit indices, and of blocks and grids.
#include <algorithm>
#include <array>
#include <cmath>

#include "engine/search/mutator.hpp"

namespace warpfuzz::engine {
namespace {

// 2^31 and 2^32 elements, most often, and as many bytes in elements of 2, 4 and 8.
constexpr std::array<double, 9> kTargetBits{31, 31, 31, 32, 32, 32, 30, 29, 28};

double bits_of(Wide value) { return value > 1 ? std::log2(static_cast<double>(value)) : 0; }

std::vector<Choice*> shuffled_extents(Choices& choices, Random& random) {
  std::vector<Choice*> extents;
  for (Choice& choice : choices) {
    if (choice.is_extent() && high_of(choice.range) > 1) extents.push_back(&choice);
  }
  for (size_t i = extents.size(); i > 1; --i) std::swap(extents[i - 1], extents[random.below(i)]);
  return extents;
}

// Moves the chosen ones to the front, and returns how many they are.
size_t put_first(std::vector<Choice*>& extents, const Choices& choices, ExtentSet chosen) {
  std::vector<const Choice*> factors;
  size_t number = 0;
  for (const Choice& choice : choices) {
    if (!choice.is_extent()) continue;
    if (chosen[number]) factors.push_back(&choice);
    if (++number == chosen.size()) break;
  }
  const auto others = std::ranges::partition(
      extents, [&](const Choice* extent) { return std::ranges::count(factors, extent) != 0; });
  return extents.size() - others.size();
}

double reach_of(std::span<Choice* const> extents) {
  double bits = 0;
  for (const Choice* extent : extents) bits += bits_of(high_of(extent->range));
  return bits;
}

// Gives the first `factors` extents a product of `goal` bits.
void spread(std::span<Choice* const> extents, size_t factors, double goal, Random& random) {
  double reach = reach_of(extents.first(factors));
  double product = 1;
  for (size_t i = 0; i < factors; ++i) {
    Choice& extent = *extents[i];
    const double most = bits_of(high_of(extent.range));
    reach -= most;
    const double missing = goal - std::log2(product);
    const double least = std::clamp(missing - reach, 0.0, most);
    const double bits = least + random.fraction() * std::max(0.0, std::min(most, missing) - least);
    Wide value = static_cast<Wide>(std::ceil(std::exp2(bits)));
    if (i + 1 == factors) {
      value = static_cast<Wide>(std::exp2(goal) / product) + random.below(4) - 1;
    }
    extent.value = clamp_integer(extent.range, std::max(value, Wide{1}));
    product *= std::exp2(bits_of(to_wide(extent.range.type, extent.value)));
  }
  // The others would only multiply the cost, or the memory past the target's.
  for (size_t i = factors; i < extents.size(); ++i) {
    if (!random.one_in(4))
      extents[i]->value = clamp_integer(extents[i]->range, 1 + random.below(2));
  }
}

}  // namespace

bool stretch_one_extent(Choices& choices, Random& random) {
  // A warp, a wave, usual blocks, the largest block, floats in shared memory, and a grid's y axis.
  constexpr std::array<uint64_t, 12> kLimits{32,   64,   128,  256,   512,   1024,
                                             1024, 2048, 4096, 12288, 16384, 65535};
  const std::vector<Choice*> extents = shuffled_extents(choices, random);
  const uint64_t value = random.pick(kLimits) + 1;
  // One range often ends at another extent, as a label's length does at the number of frames.
  const size_t stretched = random.one_in(3) ? 2 : 1;
  for (size_t i = 0; i < extents.size(); ++i) {
    extents[i]->value =
        i < stretched ? value : clamp_integer(extents[i]->range, 1 + random.below(2));
  }
  return !extents.empty();
}

bool stretch_in_turn(Choices& choices, uint64_t turn) {
  constexpr std::array<uint64_t, 2> kHardLimits{65535, 1024};
  // A case with more has a list of them.
  constexpr size_t kMaxExtents = 6;
  std::vector<Choice*> extents;
  for (Choice& choice : choices) {
    if (choice.is_extent()) extents.push_back(&choice);
  }
  const size_t count = std::min(extents.size(), kMaxExtents);
  if (turn >= kHardLimits.size() * count) return false;
  for (Choice* extent : extents) extent->value = clamp_integer(extent->range, 1);
  extents[turn % count]->value = kHardLimits[turn / count] + 1;
  return true;
}

bool steer_to_overflow(Choices& choices, Random& random, const Product& aim) {
  std::vector<Choice*> extents = shuffled_extents(choices, random);
  const size_t known = put_first(extents, choices, aim.factors);
  const size_t candidates = known > 0 ? known : extents.size();

  // The library may multiply only some of them: take enough, and sometimes more.
  const double target = std::max(random.pick(kTargetBits) - aim.hidden_bits, 1.0);
  double reach = 0;
  size_t factors = 0;
  while (factors < candidates && (reach < target || random.one_in(2))) {
    reach += bits_of(high_of(extents[factors++]->range));
  }
  if (reach < target - 1e-6) return false;
  // An index is below the size it indexes, and often by a whole row, so some cases go well past.
  const double goal = std::min(reach, target + (random.one_in(2) ? random.fraction() * 1.5 : 0));

  spread(extents, factors, goal, random);
  return true;
}

bool steer_past_int(Choices& choices, Random& random, const Product& aim) {
  std::vector<Choice*> extents = shuffled_extents(choices, random);
  const size_t factors = put_first(extents, choices, aim.factors);
  const double goal = 31.25 + random.fraction() / 2 - aim.hidden_bits;
  if (factors == 0 || goal < 1 || reach_of(std::span(extents).first(factors)) < goal) return false;
  spread(extents, factors, goal, random);
  return true;
}

}  // namespace warpfuzz::engine
