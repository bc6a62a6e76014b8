// Small cases of each tag that the library has so far always rejected.
//
// Such a tag names a class of inputs that must be refused. One that slips through usually differs
// from the others in numbers that no new branch shows, so coverage gives the search no hold. These
// cases wander within their class instead: each new member replaces an older one.
#pragma once

#include <map>
#include <vector>

#include "engine/cases/choices.hpp"
#include "engine/running/journal.hpp"
#include "support/random.hpp"

namespace warpfuzz::engine {

class NearMisses {
 public:
  void learn(Key tag, Ending ending, ChoiceSpan choices);
  // Every class has the same chance. Null if there is none.
  const Choices* pick(Random& random) const;

 private:
  struct Class {
    bool has_passed = false;  // A case was accepted, or had a finding.
    std::vector<Choices> cases;
    size_t next = 0;
  };

  std::map<Key, Class> classes_;
};

}  // namespace warpfuzz::engine
