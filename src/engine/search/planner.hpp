// Plans cases that put several of a program's tests in special classes at once.
//
// A *move* takes a case that has run, and sets one draw so that one test enters a class while the
// others stay in theirs. Of some random moves, the planner makes the one that promises the most new
// features, pairs and triples for its cost. A move that misses teaches it the slope for the next.
#pragma once

#include <optional>
#include <unordered_set>

#include "engine/search/combinations.hpp"
#include "engine/search/tiny_cases.hpp"

namespace warpfuzz::engine {

// What a case of this many elements costs, where a small one costs about 1. It grows more slowly
// than the work does, as a search is bounded by its cases as well as its time.
double cost_of(double size);

class Planner {
 public:
  // Sets the choices of the next case, and returns the seed for those that it leaves out. Returns
  // nothing if no case up to that cost is worth running.
  std::optional<uint64_t> plan(Choices& choices, double max_cost, Random& random);
  // The case that the last plan is a move from, or nothing.
  ChoiceSpan base() const { return running_ ? running_->base->choices : ChoiceSpan(); }
  // Takes any traced case. `is_planned` says that it is the last plan's.
  void learn(ChoiceSpan choices, std::span<const abi::Trace> traces, double size, bool is_accepted,
             bool is_planned);
  // Whether it still meets features, or pairs of them, that are new.
  bool is_fruitful() const { return plans_ < last_fruit_ + kPatience; }

 private:
  static constexpr uint64_t kPatience = 500;

  struct Move {
    SeenCase base;
    const Draw* draw = nullptr;
    double value = 0;
    Feature goal = kNoFeature;     // Without one, it only shows what depends on the draw.
    Feature anchor = kNoFeature;   // What the base was chosen for.
    std::vector<Feature> company;  // The features that should come with the goal.
    bool is_detour = false;        // Another draw has to finish it.
    double cost = 0;
    double score = 0;
  };

  // planner.cpp
  std::optional<Move> choose(double max_cost);
  std::optional<Move> pursue(const Move& last, const SeenCase& result);
  void begin(const Move& move);
  bool mutate_a_case(Choices& choices);

  // planner_moves.cpp
  Feature pick_goal(const Seen& base);
  const Draw* pick_draw(const Seen& base, uint32_t test, uint32_t except);
  std::optional<Move> aim(const SeenCase& base, Feature goal, Feature anchor, uint32_t except);
  std::optional<Move> aim_with(const SeenCase& base, const Draw& draw, Feature goal,
                               Feature anchor);
  std::optional<Move> detour(const SeenCase& base, const Draw& draw, Feature goal, Feature anchor);
  std::optional<Move> probe(const SeenCase& base, Feature anchor);
  std::optional<double> solve(const Move& move, double from);
  bool price(Move& move) const;
  void rate(Move& move, std::span<const Feature> rarest);
  static uint64_t name_of(const Move& move);
  static Choices choices_of(const Move& move);

  Knowledge known_;
  Combinations combinations_;
  TinyCases tiny_;
  std::vector<SeenCase> pool_;  // Cases that had a new combination.
  std::unordered_set<uint64_t> made_;
  Random random_;
  uint64_t plans_ = 0;
  uint64_t last_fruit_ = 0;
  uint64_t rest_ = 0;

  bool runs_tiny_ = false;
  std::optional<Move> running_;
  std::optional<Move> next_;
  Move pursued_;  // The first of the moves that lead to one goal.
  int steps_ = 0;
};

}  // namespace warpfuzz::engine
