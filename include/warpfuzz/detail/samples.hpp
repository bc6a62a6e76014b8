// Values of a domain outside a property. A sample is the packed choices that give one value.
#pragma once

#include "warpfuzz/detail/engine.hpp"

namespace warpfuzz::detail {

struct Drawer {
  void (*draw)(void* context, Chooser& chooser);
  void* context;
};

struct SampleSink {
  void (*take)(void* context, Text sample);
  void* context;
};

#pragma GCC visibility push(default)

// Returns false if the domain discarded its draws.
bool new_sample(uint64_t seed, int size, Drawer drawer, SampleSink sink);
void draw_sample(Text sample, Drawer drawer);
// The boldest simplifications come first.
void simpler_samples(Text sample, Drawer drawer, SampleSink sink);

#pragma GCC visibility pop

}  // namespace warpfuzz::detail
