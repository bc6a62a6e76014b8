// Edits recorded cases into new ones. The edits need not be valid: a run brings every given choice
// into its range, and draws at random what is missing.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/cases/choices.hpp"
#include "engine/search/buffer_products.hpp"
#include "support/random.hpp"

namespace warpfuzz::engine {

// The operands of an integer comparison that a run made, on the host or in a kernel.
struct Comparison {
  uint64_t left;
  uint64_t right;
  uint8_t bytes;
  bool left_is_constant;
};

// A value that would make one of a case's comparisons come out the other way.
struct Hint {
  uint32_t index;
  uint64_t value;
};

// Wherever a choice equals one operand, the other and its neighbours. Those from constants and
// equalities come first.
std::vector<Hint> hints_for(ChoiceSpan choices, std::span<const Comparison> comparisons);

// Makes one or a few edits. `comparisons` may be empty.
void mutate(Choices& choices, std::span<const Comparison> comparisons, Random& random);
// Takes some of the draws of `other`, a case of the same property.
void cross_over(Choices& choices, ChoiceSpan other, Random& random);

// Sets extents so that the product of some of them lands just under or over 2^31 or 2^32, in
// elements or in bytes. Returns false, and changes nothing, if their ranges do not reach that far.
bool steer_to_overflow(Choices& choices, Random& random, const Product& aim = {});
// The same with all of a product's factors, to well between 2^31 and 2^32 elements.
bool steer_past_int(Choices& choices, Random& random, const Product& aim);
// Takes one extent, or two, just past a limit of blocks or grids, and makes the others least, so
// that the case stays cheap. Returns false if there is no extent.
bool stretch_one_extent(Choices& choices, Random& random);
// The same without chance, for the limits of a grid and a block: each turn from zero on takes
// another extent or limit. Returns false once all have had theirs.
bool stretch_in_turn(Choices& choices, uint64_t turn);

}  // namespace warpfuzz::engine
