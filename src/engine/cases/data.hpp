// The generator from a seed to a buffer's data. It is part of the case format and must not change.
#pragma once

#include <cstdint>
#include <span>

#include "engine/cases/numbers.hpp"

namespace warpfuzz::engine {

// Element i depends only on the seed, the range and i, so any page can be made on its own. Seed 0
// gives the simplest value throughout. Other seeds, by their remainder modulo 8, give uniform
// values (1, 2, 7), a constant (3), four distinct values (4), a ramp (5), uniform values with a few
// edges (6) or edges alone (0).
void generate_data(uint64_t seed, const Range& range, uint64_t first, std::span<uint64_t> values);
// The seed itself, or a nearby one of uniform values if its data is constant or a ramp.
uint64_t varied_seed(uint64_t seed);

// A value of the range from 64 random bits: evenly spread, or one of its edges.
uint64_t uniform_value(const Range& range, uint64_t bits);
uint64_t edge_value(const Range& range, uint64_t bits);

}  // namespace warpfuzz::engine
