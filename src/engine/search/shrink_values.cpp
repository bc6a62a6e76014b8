// Passes that lower the values of a case: alone, together, and at each other's expense.
#include <algorithm>
#include <array>
#include <cmath>

#include "engine/cases/generator.hpp"
#include "engine/search/shrink_state.hpp"

namespace warpfuzz::engine {
namespace {

// Draws that depend on each other are drawn close together.
constexpr size_t kPairReach = 8;
// Trying every smaller value is the only way through a failure that comes and goes with the value.
// This covers the usual limits of a beam or a block.
constexpr Wide kScanLimit = 256;
// A case whose extents have a product of more bits most likely fails by an overflow.
constexpr double kHugeBits = 27.5;

Wide value_of(const Choice& choice) { return to_wide(choice.range.type, choice.value); }
Wide origin_of(const Choice& choice) { return to_wide(choice.range.type, simplest(choice.range)); }
Wide distance_of(const Choice& choice) {
  const Wide offset = value_of(choice) - origin_of(choice);
  return offset < 0 ? -offset : offset;
}
Wide direction_of(const Choice& choice) { return value_of(choice) < origin_of(choice) ? -1 : 1; }

// Finds the least distance in [0, distance] at which `works`, given that it works at `distance`.
// Failures mostly start at small values, so the search is over bit lengths first.
template <class Works>
void lower_distance(Wide distance, const Works& works) {
  if (distance == 0 || works(0) || distance == 1 || works(1)) return;
  constexpr Wide kTiny = 4;
  Wide bad = 1;
  Wide good = distance;
  if (distance > kTiny) {
    // A value that is already least costs only these evaluations.
    const std::array<Wide, 4> tries{2, distance / 2, distance - 1, distance - 2};
    const auto first = std::ranges::find_if(tries, works);
    if (first == tries.end()) return;
    good = *first;
  }
  while (bad + 1 < good) {
    const bool far_apart = good / 4 > bad;
    const Wide middle = far_apart ? static_cast<Wide>(std::sqrt(static_cast<double>(bad) * good))
                                  : bad + (good - bad) / 2;
    (works(middle) ? good : bad) = middle;
  }
}

// Sets some choices of a fixed case, and remembers the values that worked.
class Setter {
 public:
  Setter(ShrinkState& state, std::vector<size_t> indices)
      : state_(state), base_(state.best()), indices_(std::move(indices)) {}

  bool operator()(uint64_t bits) const {
    if (!contains(base_[indices_.front()].range, bits)) return false;
    if (std::ranges::find(worked_, bits) != worked_.end()) return true;
    for (const size_t index : indices_) base_[index].value = bits;
    if (!state_.offer(base_)) return false;
    worked_.push_back(bits);
    return true;
  }

 private:
  ShrinkState& state_;
  mutable Choices base_;
  std::vector<size_t> indices_;
  mutable std::vector<uint64_t> worked_;
};

void lower_integer(const Choice& choice, const Setter& set) {
  const Wide origin = origin_of(choice);
  const Wide distance = distance_of(choice);
  const auto at = [&](Wide value) {
    return value >= low_of(choice.range) && value <= high_of(choice.range) &&
           set(static_cast<uint64_t>(value));
  };
  // The other side of zero has simpler values too.
  const Wide direction = direction_of(choice);
  Wide least = distance;
  lower_distance(distance, [&](Wide d) {
    const bool works = at(origin + direction * d);
    if (works) least = std::min(least, d);
    return works;
  });
  if (least > 0) at(direction < 0 ? origin + least : origin - least + 1);
}

void lower_real(const Choice& choice, const Setter& set) {
  const Type type = choice.range.type;
  const double value = to_real(type, choice.value);
  const auto at = [&](double x) {
    const uint64_t bits = from_real(type, x);
    return rank_of(choice.range, bits) < rank_of(choice.range, choice.value) && set(bits);
  };
  if (choice.value == simplest(choice.range) || set(simplest(choice.range))) return;
  if (at(1) || at(-1) || at(std::fabs(value))) return;
  if (!std::isfinite(value)) {
    at(to_real(type, choice.range.high)) || at(to_real(type, choice.range.low)) || at(INFINITY);
    return;
  }
  const double sign = value < 0 ? -1 : 1;
  const double whole = std::min(std::ceil(std::fabs(value)), 0x1p52);
  if (sign * whole == value || at(sign * whole) || at(sign * (whole - 1))) {
    lower_distance(static_cast<Wide>(whole),
                   [&](Wide d) { return at(sign * static_cast<double>(d)); });
    return;
  }
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  if (at(std::ldexp(fraction, exponent / 2)) ||
      at(std::ldexp(fraction, exponent + (exponent < 0 ? 1 : -1)))) {
    return;
  }
  for (int digits = 1; digits < 53; digits += 1 + digits / 4) {
    const double scaled = std::ldexp(fraction, digits);
    if (at(std::ldexp(std::floor(scaled), exponent - digits))) return;
    if (at(std::ldexp(std::ceil(scaled), exponent - digits))) return;
  }
}

void lower(ShrinkState& state, std::vector<size_t> indices) {
  const Choice choice = state.best()[indices.front()];
  const Setter set(state, std::move(indices));
  if (is_real(choice.range.type)) return lower_real(choice, set);
  if (choice.key != schedule_key()) return lower_integer(choice, set);
  // Near seeds give unrelated schedules, so there is nothing to search.
  for (uint64_t seed = 0; seed < std::min<uint64_t>(choice.value, 4) && !set(seed);) ++seed;
}

// The earlier draw goes down while the later one follows it, or makes up their sum or product.
void lower_pair(ShrinkState& state, size_t first, size_t second) {
  Choices base = state.best();
  const Choice a = base[first], b = base[second];
  const Wide direction = direction_of(a);
  const auto search = [&](auto partner) {
    const auto works = [&](Wide step) {
      const Wide lowered = value_of(a) - direction * step;
      const std::optional<Wide> other = partner(lowered);
      if (!other || *other < low_of(b.range) || *other > high_of(b.range)) return false;
      base[first].value = static_cast<uint64_t>(lowered);
      base[second].value = static_cast<uint64_t>(*other);
      return state.offer(base);
    };
    return works(distance_of(a)) || largest_that_works(distance_of(a) - 1, works) > 0;
  };
  using Partner = std::optional<Wide>;
  Wide product = 0;
  if ((a.is_extent() || b.is_extent()) && value_of(a) > 1 && value_of(b) > 0 &&
      !__builtin_mul_overflow(value_of(a), value_of(b), &product)) {
    // The last row starts short of the product by more, the fewer rows there are. So the product
    // may have to grow, and the next round takes back what is spare.
    for (const int factor : {2, 1}) {
      const auto keep_product = [&](Wide x) {
        return x > 0 ? Partner(std::min((product - 1) / x + 1, high_of(b.range) / factor) * factor)
                     : std::nullopt;
      };
      if (search(keep_product)) return;
    }
  }
  if (search([&](Wide x) { return Partner(value_of(b) + x - value_of(a)); })) return;
  const Wide values = high_of(b.range) - low_of(b.range) + 1;
  const auto keep_sum = [&](Wide x) {  // Modulo the range, as sums of a whole type wrap.
    const Wide offset = (value_of(b) + value_of(a) - x - low_of(b.range)) % values;
    return Partner(low_of(b.range) + (offset < 0 ? offset + values : offset));
  };
  search(keep_sum);
}

// Whether a huge case fails for its size alone: also with this extent changed by one, if the others
// grow to make up for it. Then smaller values need not be tried one by one.
bool fails_by_size(ShrinkState& state, size_t index) {
  Choices moved = state.best();
  if (!moved[index].is_extent() || extent_bits(moved) < kHugeBits) return false;
  Choice& extent = moved[index];
  if (value_of(extent) < high_of(extent.range)) return ++extent.value, state.fails(moved);
  for (Choice& other : moved) {
    if (other.is_extent()) other.value = clamp_integer(other.range, value_of(other) + 1);
  }
  --extent.value;
  return state.fails(moved);
}

}  // namespace

// The least case with a huge product has as much of it as fits in the last factor. Going there
// first saves lowering each factor for nothing.
void fill_later_extents(ShrinkState& state) {
  for (size_t i = 0; i < state.best().size() && extent_bits(state.best()) >= kHugeBits; ++i) {
    for (size_t j = i + kPairReach; j > i && !state.stopped(); --j) {
      if (j >= state.best().size() || !state.best()[i].is_extent() || !state.best()[j].is_extent())
        continue;
      Choices moved = state.best();
      const Wide high = high_of(moved[j].range);
      Wide product = 0;
      if (value_of(moved[i]) < 2 || value_of(moved[j]) < 1 ||
          __builtin_mul_overflow(value_of(moved[i]), value_of(moved[j]), &product)) {
        continue;
      }
      moved[i].value = clamp_integer(moved[i].range, (product - 1) / high + 1);
      moved[j].value = clamp_integer(moved[j].range, (product - 1) / value_of(moved[i]) + 1);
      if (moved[i].value != state.best()[i].value) state.offer(moved);
    }
  }
}

void lower_equal_values(ShrinkState& state) {
  for (size_t i = 0; i < state.best().size() && !state.stopped(); ++i) {
    const Choices& best = state.best();
    if (!best[i].is_integer_draw() || distance_of(best[i]) == 0) continue;
    std::vector<size_t> equal;
    for (size_t j = 0; j < best.size(); ++j) {
      if (best[j].is_integer_draw() && best[j].value == best[i].value) equal.push_back(j);
    }
    if (equal.size() > 1 && equal.front() == i) lower(state, std::move(equal));
  }
}

void lower_values(ShrinkState& state) {
  for (size_t i = 0; i < state.best().size() && !state.stopped(); ++i) {
    const Choice& choice = state.best()[i];
    if (choice.is_scalar() && !choice.in_data) lower(state, {i});
  }
}

void simplify_data(ShrinkState& state) {
  // Enough to try each of the generator's patterns.
  constexpr uint64_t kSeedsTried = 9;
  for (size_t i = 0; i < state.best().size() && !state.stopped(); ++i) {
    const Choice choice = state.best()[i];
    if (choice.in_data) lower(state, {i});
    if (choice.kind != Kind::kData) continue;
    Choices bare = state.best();
    const size_t values = end_of(bare, i) - i - 1;
    bare.erase(bare.begin() + i + 1, bare.begin() + i + 1 + values);
    const uint64_t seeds = values == choice.shown ? 1 : std::min(kSeedsTried, choice.value + 1);
    bool improved = false;
    for (uint64_t seed = 0; seed < seeds && !improved; ++seed) {
      bare[i].value = seed;
      improved = state.offer(bare);
    }
    // The failure may need one element that a smaller buffer would cut off: bring it to the front.
    for (size_t j = 1; !improved && j < values && !state.stopped(); ++j) {
      Choices moved = state.best();
      if (rank_of(choice.range, moved[i + 1 + j].value) == 0) continue;
      std::rotate(moved.begin() + i + 1, moved.begin() + i + 1 + j, moved.begin() + i + 1 + values);
      for (size_t k = 0; k < i && !improved && !state.stopped(); ++k) {
        if (!moved[k].is_integer_draw() || distance_of(moved[k]) == 0) continue;
        if (value_of(moved[k]) <= 0 || choice.shown % moved[k].value != 0) continue;
        Choices smaller = moved;
        --smaller[k].value;
        improved = state.offer(smaller);
      }
    }
  }
}

void lower_pairs(ShrinkState& state) {
  for (size_t i = 0; i < state.best().size() && !state.stopped(); ++i) {
    for (size_t j = i + 1, partners = 0; j < state.best().size() && partners < kPairReach; ++j) {
      const Choices& best = state.best();
      if (!best[i].is_integer_draw() || distance_of(best[i]) == 0) break;
      if (!best[j].is_integer_draw()) continue;
      ++partners;
      lower_pair(state, i, j);
    }
  }
}

void scan_values(ShrinkState& state) {
  for (size_t i = 0; i < state.best().size() && !state.stopped(); ++i) {
    const Choice choice = state.best()[i];
    if (!choice.is_scalar() || is_real(choice.range.type) || choice.key == schedule_key()) continue;
    if (choice.key == key_of("") && !choice.is_extent()) continue;
    if (distance_of(choice) == 0 || fails_by_size(state, i)) continue;
    const Setter set(state, {i});
    const Wide distance = distance_of(choice);
    const auto at = [&](Wide d) {
      return d >= 0 && d < distance &&
             set(static_cast<uint64_t>(origin_of(choice) + direction_of(choice) * d));
    };
    bool found = false;
    for (Wide d = 0; d < std::min(distance, kScanLimit) && !found; ++d) found = at(d);
    // Larger values fail beside a notable size, or again with the period of a tile.
    for (const uint64_t size : notable_sizes()) found = found || at(size - origin_of(choice));
    for (int bit = 63; bit > 0; --bit) found = found || at(distance - (Wide{1} << bit));
  }
}

// An earlier alternative may fail only once a later draw of its group is raised, as a padded layout
// needs some padding to take the place of a broadcast one.
void lower_names(ShrinkState& state) {
  for (size_t i = 0; i < state.best().size() && !state.stopped(); ++i) {
    if (state.best()[i].kind != Kind::kNamed || state.best()[i].depth == 0) continue;
    Choices moved = state.best();
    for (uint64_t name = 0; name < state.best()[i].value && !state.stopped(); ++name) {
      moved[i].value = name;
      for (size_t j = i + 1, partners = 0; j < moved.size() && partners < kPairReach; ++j) {
        Choice& partner = moved[j];
        if (partner.depth < moved[i].depth) break;
        if (!partner.is_integer_draw() || value_of(partner) == high_of(partner.range)) continue;
        ++partners, ++partner.value;
        if (state.offer(moved)) return;
        --partner.value;
      }
    }
  }
}

}  // namespace warpfuzz::engine
