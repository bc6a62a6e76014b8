// Any domain as a RapidCheck generator, for tests that are written with RapidCheck itself.
#pragma once

#include <rapidcheck.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "warpfuzz/detail/samples.hpp"
#include "warpfuzz/draws.hpp"

namespace warpfuzz {
namespace detail {

template <class Domain>
struct Sampled {
  Drawer drawer() {
    return {[](void* context, Chooser& chooser) {
              Sampled& self = *static_cast<Sampled*>(context);
              Draws draws(chooser);
              self.value.emplace(draws.draw("value", self.domain));
            },
            this};
  }
  SampleSink sink() {
    return {[](void* context, Text sample) {
              static_cast<Sampled*>(context)->samples.emplace_back(sample.view());
            },
            this};
  }

  const Domain& domain;
  std::optional<typename Domain::value_type> value{};
  std::vector<std::string> samples{};
};

}  // namespace detail

// The values of `domain`, which shrink within it.
//   rc::check([] { const int rows = *wf::gen(wf::extent(1, 1 << 20)); ... });
template <class Domain>
rc::Gen<typename Domain::value_type> gen(Domain domain) {
  return [domain](const rc::Random& random, int size) {
    constexpr int kTries = 100;  // As many as RapidCheck's own suchThat.
    rc::Random seeds = random;
    detail::Sampled<Domain> first{domain};
    for (int tries = 1; !detail::new_sample(seeds.next(), size, first.drawer(), first.sink());
         ++tries) {
      if (tries == kTries) throw rc::GenerationFailure("the domain discarded every value");
    }
    const auto simpler = [domain](const std::string& sample) {
      detail::Sampled<Domain> sampled{domain};
      detail::simpler_samples(sample, sampled.drawer(), sampled.sink());
      return rc::seq::fromContainer(std::move(sampled.samples));
    };
    return rc::shrinkable::map(rc::shrinkable::shrinkRecur(first.samples.front(), simpler),
                               [domain](const std::string& sample) {
                                 detail::Sampled<Domain> sampled{domain};
                                 detail::draw_sample(sample, sampled.drawer());
                                 return std::move(sampled.value.value());
                               });
  };
}

}  // namespace warpfuzz
