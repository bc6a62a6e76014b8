// Draws from domains without a property or a worker.
#pragma once

#include <optional>

#include "engine/running/sampler.hpp"
#include "warpfuzz/warpfuzz.hpp"

namespace warpfuzz::engine {

namespace wf = warpfuzz;

template <class T>
struct Sample {
  T value;
  Choices choices;
};

// `function` takes a Draws&. Nothing comes back if it discards.
template <class Function>
auto run_draws(const Source& source, const Function& function) {
  using Value = std::invoke_result_t<Function, Draws&>;
  std::optional<Value> value;
  const auto choices = sample(source, [&](detail::Chooser& chooser) {
    Draws draws(chooser);
    value = function(draws);
  });
  return choices ? std::optional(Sample<Value>{*value, *choices}) : std::nullopt;
}

}  // namespace warpfuzz::engine
