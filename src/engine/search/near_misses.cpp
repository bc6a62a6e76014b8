#include "engine/search/near_misses.hpp"

#include <algorithm>

namespace warpfuzz::engine {
namespace {

// A tag that holds a drawn number would make classes without end.
constexpr size_t kMaxTags = 64;
constexpr size_t kCasesOfAClass = 16;
// Among small numbers, the relation that a validator gets wrong often holds by chance.
constexpr double kSmallBits = 6;

}  // namespace

void NearMisses::learn(Key tag, Ending ending, ChoiceSpan choices) {
  if (ending == Ending::kDiscarded || ending == Ending::kTooLarge) return;
  if (classes_.size() == kMaxTags && !classes_.contains(tag)) return;
  Class& own = classes_[tag];
  own.has_passed |= ending != Ending::kRejected;
  if (own.has_passed) return own.cases.clear();
  if (own.cases.empty()) own.cases.resize(kCasesOfAClass, Choices(choices.begin(), choices.end()));
  Choices& oldest = own.cases[own.next % kCasesOfAClass];
  if (extent_bits(choices) > std::max(kSmallBits, extent_bits(oldest))) return;
  oldest.assign(choices.begin(), choices.end());
  ++own.next;
}

const Choices* NearMisses::pick(Random& random) const {
  const Class* picked = nullptr;
  uint64_t count = 0;
  for (const auto& [tag, own] : classes_) {
    if (!own.cases.empty() && random.one_in(++count)) picked = &own;
  }
  return picked != nullptr ? &random.pick(picked->cases) : nullptr;
}

}  // namespace warpfuzz::engine
