// Makes one move, and says what it is worth.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "engine/cases/data.hpp"
#include "engine/search/planner.hpp"

namespace warpfuzz::engine {
namespace {

// What a move may gain, where a new triple counts 1.
constexpr double kNewFeature = 256;
constexpr double kNewPair = 8;
constexpr double kNewLinks = 128;
constexpr double kCheaperCase = 32;
// Of the features that a move tries to keep.
constexpr size_t kMaxKept = 16;
// How many times a draw may grow on the way to a goal that it cannot reach alone.
constexpr double kMaxDetour = 4096;

// A random one in the draw's range, or else the draw's value.
double pick_factor(int64_t product, const Draw& draw, Random& random) {
  constexpr int64_t kLargestTried = 512;
  double picked = draw.value;
  uint64_t count = 0;
  for (int64_t small = 2; small * small <= product && small <= kLargestTried; ++small) {
    if (product % small != 0) continue;
    for (const double factor : {small, product / small}) {
      if (factor >= draw.low && factor <= draw.high && random.one_in(++count)) picked = factor;
    }
  }
  return picked;
}

// The draw at which the range of `draw` ends, if there seems to be one.
const Draw* bound_of(const Seen& seen, const Draw& draw) {
  const Draw* bound = nullptr;
  for (const Draw& other : seen.draws) {
    if (other.index < draw.index && seen.choices[other.index].is_integer_draw() &&
        std::abs(other.value - draw.high) <= 1 &&
        (bound == nullptr || other.value == draw.high || bound->value != draw.high)) {
      bound = &other;
    }
  }
  return bound;
}

}  // namespace

// Of a few random ones, the feature that has had the least attention.
Feature Planner::pick_goal(const Seen& base) {
  constexpr int kTries = 16;
  Feature best = kNoFeature;
  uint32_t least = UINT32_MAX;
  for (int tries = 0, rivals = 1 << random_.below(4); tries < kTries && rivals > 0; ++tries) {
    const Reading& reading = random_.pick(base.readings);
    if (reading.classes() == 0 || known_.test(reading.test).links.empty()) continue;
    const auto which = static_cast<uint32_t>(random_.below(reading.classes()));
    if (reading.is_in(which)) continue;
    const FeatureRecord& record = known_.record(feature_of(reading.test, which));
    const uint32_t attention = record.cases + 4 * record.misses * record.misses;
    if (attention < least) least = attention, best = feature_of(reading.test, which);
    --rivals;
  }
  return best;
}

const Draw* Planner::pick_draw(const Seen& base, uint32_t test, uint32_t except) {
  const Draw* picked = nullptr;
  uint64_t count = 0;
  for (const Link& link : known_.test(test).links) {
    const Draw* draw = link.draw == except ? nullptr : base.draw_of(link.draw);
    if (draw != nullptr && random_.one_in(++count)) picked = draw;
  }
  return picked;
}

// The least value from `from` on that meets the goal, and keeps what it can: first the anchor, then
// the branches on the way to the goal, then the rest, the rarest first. Now and then it lets one
// go.
std::optional<double> Planner::solve(const Move& move, double from) {
  const Seen& base = *move.base;
  const Draw& draw = *move.draw;
  const double highest = known_.test(draw.reading.test).highest;
  const double high = highest > draw.high && bound_of(base, draw) != nullptr ? highest : draw.high;
  std::vector<Demand> demands;
  std::vector<std::tuple<int, uint32_t, const Reading*, uint32_t>> wanted;
  bool is_on_the_way = true;
  for (const Reading& reading : base.readings) {
    if (reading.test == test_of(move.goal)) {
      demands.push_back(known_.demand(base, reading, class_of(move.goal), draw));
      is_on_the_way = false;
    }
    if (!known_.depends(reading.test, draw.reading.test)) continue;
    for (uint32_t which = 0; which < reading.classes(); ++which) {
      const Feature feature = feature_of(reading.test, which);
      if (!reading.is_in(which)) continue;
      const int rank = feature == move.anchor ? 0 : is_on_the_way && reading.is_side(which) ? 1 : 2;
      const bool is_twin = known_.name_of(feature) != feature &&
                           known_.depends(test_of(known_.name_of(feature)), draw.reading.test);
      if (rank == 0 || (rank == 1 ? !random_.one_in(16) : !is_twin && !random_.one_in(4)))
        wanted.emplace_back(rank, known_.record(feature).cases, &reading, which);
    }
  }
  std::optional<double> value = least_solution(demands, from, high);
  if (!value) return value;
  std::ranges::sort(wanted);
  uint64_t history = 0;
  size_t tried = 0;
  for (const auto& [rank, cases, reading, which] : wanted) {
    const uint64_t own = known_.record(feature_of(reading->test, which)).history;
    if (std::exchange(history, own) == own) continue;
    if (++tried > kMaxKept) break;
    demands.push_back(known_.demand(base, *reading, which, draw));
    const std::optional<double> better = least_solution(demands, *value, high);
    better ? void(value = better) : demands.pop_back();
  }
  return value;
}

// Returns false if the move is none, or has been made.
bool Planner::price(Move& move) const {
  const Choice& choice = move.base->choices[move.draw->index];
  const bool is_size = choice.is_extent() || choice.kind == Kind::kList;
  const double growth = is_size ? std::max(move.value, 1.0) / std::max(move.draw->value, 1.0) : 1;
  move.cost = cost_of(move.base->size * growth);
  return move.value != move.draw->value && !made_.contains(name_of(move));
}

std::optional<Planner::Move> Planner::aim_with(const SeenCase& base, const Draw& draw, Feature goal,
                                               Feature anchor) {
  Move move{base, &draw, 0, goal, anchor};
  const double origin = draw.value - draw.reading.a;
  std::optional<double> value = solve(move, origin);
  // A fault may need a few tiles, or a number that is negative.
  if (value && random_.one_in(4))
    value = solve(move, *value + 1 + random_.below(4)).value_or(*value);
  if (!value && draw.low < origin) value = solve(move, std::max(draw.low, -0x1p16));
  move.value = value.value_or(draw.value);
  return price(move) ? std::optional(std::move(move)) : std::nullopt;
}

std::optional<Planner::Move> Planner::aim(const SeenCase& base, Feature goal, Feature anchor,
                                          uint32_t except) {
  if (goal == kNoFeature || base->reading_of(test_of(goal)) == nullptr) return std::nullopt;
  const Draw* draw = pick_draw(*base, test_of(goal), except);
  if (draw == nullptr) return std::nullopt;
  std::optional<Move> move = aim_with(base, *draw, goal, anchor);
  if (move) return move;
  const Draw* other = pick_draw(*base, test_of(goal), draw->reading.test);
  if (other == nullptr || other->reading.test == except) return std::nullopt;
  move = aim_with(base, *other, goal, anchor);
  return move ? move : detour(base, *draw, goal, anchor);
}

// Where no one draw reaches the goal, this one takes a factor of it, or goes as far as it can.
std::optional<Planner::Move> Planner::detour(const SeenCase& base, const Draw& draw, Feature goal,
                                             Feature anchor) {
  const Reading& reading = *base->reading_of(test_of(goal));
  const Demand demand = known_.demand(*base, reading, class_of(goal), draw);
  const bool moves_a = demand.a.slope != 0;
  const Curve& curve = moves_a ? demand.a : demand.b;
  if (curve.slope == 0 || (!moves_a && reading.form == Form::kDivision)) return std::nullopt;
  const Band band = reading.band(class_of(goal));
  Move move{.base = base, .draw = &draw, .goal = goal, .anchor = anchor, .is_detour = true};
  if (curve.shape == Curve::kLine && curve.at_zero == 0 &&
      (band.period > 1 || band.low == band.high)) {
    const double target = !moves_a          ? reading.a + reading.b - band.low
                          : band.period > 1 ? band.low + band.period * random_.below(3)
                                            : band.low;
    move.value = pick_factor(static_cast<int64_t>(target), draw, random_);
  } else {
    const bool must_rise = (reading.a < band.low) == moves_a;
    move.value = must_rise == (curve.mean_slope() > 0)
                     ? std::min(draw.high, kMaxDetour * std::max(draw.value, 1.0))
                     : std::max(draw.low, 0.0);
  }
  return price(move) ? std::optional(std::move(move)) : std::nullopt;
}

// Moves a draw without leaving the path, downwards if it can: that shows what depends on the draw,
// and may give the anchor a cheaper case.
std::optional<Planner::Move> Planner::probe(const SeenCase& base, Feature anchor) {
  const Draw& draw = random_.pick(base->draws);
  const Choice& choice = base->choices[draw.index];
  if (choice.kind != Kind::kList && (!choice.is_integer() || choice.range.type == Type::kBool))
    return std::nullopt;
  const uint64_t bit = known_.test(draw.reading.test).bit;
  const bool teaches = std::ranges::any_of(base->readings, [&](const Reading& reading) {
    return reading.form != Form::kDraw && (known_.test(reading.test).probed & bit) == 0;
  });
  if (!teaches && !choice.is_extent()) return std::nullopt;
  Move move{base, &draw, 0, kNoFeature, anchor};
  const double origin = draw.value - draw.reading.a;
  move.value = solve(move, origin).value_or(origin);
  // Code that is not traced may hold a threshold.
  if (made_.contains(name_of(move))) move.value = std::floor((move.value + draw.value) / 2);
  if (teaches && move.value == draw.value) {
    const double step = draw.value < draw.high ? 1 + random_.below(3) : -1;
    move.value = solve(move, draw.value + step).value_or(draw.value + step);
    move.value = std::clamp(move.value, draw.low, draw.high);
  }
  if (!price(move)) return std::nullopt;
  const bool saves = 1.25 * move.cost < cost_of(base->size);
  const double gain =
      (teaches ? kNewLinks / (choice.in_data ? 8 : 1) : 0) + (saves ? kCheaperCase : 0);
  move.score = gain / move.cost;
  return move;
}

void Planner::rate(Move& move, std::span<const Feature> rarest) {
  const Seen& base = *move.base;
  for (const Feature feature : rarest) {
    if (test_of(feature) == test_of(move.goal)) continue;
    if (!known_.depends(test_of(feature), move.draw->reading.test) ||
        known_.demand(base, *base.reading_of(test_of(feature)), class_of(feature), *move.draw)
                .skip(move.value) == move.value) {
      move.company.push_back(feature);
    }
  }
  const FeatureRecord& record = known_.record(move.goal);
  const auto [pairs, triples] = combinations_.novelty(known_.name_of(move.goal), move.company);
  const bool is_new = record.cases == 0 || !record.cheapest->is_accepted;
  const double gain = (is_new ? kNewFeature / (1 + record.cases) : 0) +
                      (kNewPair * pairs + triples) * (base.is_accepted ? 1 : 0.125);
  move.score = gain / move.cost / (1 + record.misses * record.misses) / (move.is_detour ? 3 : 1);
}

uint64_t Planner::name_of(const Move& move) {
  uint64_t name = 0;
  for (const Draw& draw : move.base->draws) {
    const auto value = static_cast<int64_t>(&draw == move.draw ? move.value : draw.value);
    name = mix(name + kGoldenGamma + value);
  }
  return name;
}

Choices Planner::choices_of(const Move& move) {
  Choices choices = move.base->choices;
  // A move is made only once, and data that repeats would hide a wrong index or a racing write.
  // Integers are left alone, as they may be what led the base where it went.
  for (Choice& choice : choices) {
    if (choice.kind == Kind::kData && is_real(choice.range.type))
      choice.value = varied_seed(choice.value);
  }
  const auto set = [&](const Draw& draw, double value) {
    choices[draw.index].value = static_cast<int64_t>(value);
  };
  set(*move.draw, move.value);
  const Draw* bound = move.value > move.draw->high ? bound_of(*move.base, *move.draw) : nullptr;
  if (bound != nullptr) set(*bound, bound->value + move.value - move.draw->high);
  return choices;
}

}  // namespace warpfuzz::engine
