// New domains from old ones. They are generated, mutated, stored and shrunk through their draws,
// so none needs code of its own for that.
#pragma once

#include <type_traits>
#include <utility>

#include "warpfuzz/detail/contents.hpp"
#include "warpfuzz/domains/numbers.hpp"

namespace warpfuzz {

template <class Function>
class Composed {
 public:
  using value_type = std::decay_t<std::invoke_result_t<const Function&, Draws&>>;

  explicit Composed(Function function) : function_(std::move(function)) {}

  value_type draw(Draws& draws, Text name) const {
    detail::open_group(draws.chooser(), name);
    const detail::Scope scope(draws);
    return function_(draws);
  }

 private:
  Function function_;
};

// The values that `function` builds from draws of its own, which the case file shows as a table.
// A named function may draw from compose(itself), for trees.
//
//   inline auto matrices(int limit) {
//     return wf::compose([=](wf::Draws& d) {
//       const int width = d.draw("width", wf::extent(1, limit));
//       return Matrix{width, width + d.draw("padding", wf::integers(0, 64))};
//     });
//   }
template <class Function>
Composed<Function> compose(Function function) {
  return Composed<Function>(std::move(function));
}

template <class Domain, class Function>
class Mapped {
 public:
  using value_type =
      std::decay_t<std::invoke_result_t<const Function&, typename Domain::value_type>>;

  Mapped(Domain domain, Function function)
      : domain_(std::move(domain)), function_(std::move(function)) {}

  static constexpr const char* kRemark = "shown as it was drawn, before its map";

  value_type draw(Draws& draws, Text name) const {
    detail::explain_draw(name, kRemark);
    return function_(draws.draw(name, domain_));
  }
  detail::Range range() const { return detail::element_range(domain_); }
  value_type from_bits(uint64_t bits) const { return function_(domain_.from_bits(bits)); }

 private:
  Domain domain_;
  Function function_;
};

// `function` of each value of `domain`. The case file holds the value before the function. Mapped
// numbers can fill a buffer; the function must then capture by value, as it may be called late.
//   c.draw("log2_tile", wf::map(wf::integers(0, 10), [](int n) { return 1 << n; }))
template <class Domain, class Function>
Mapped<Domain, Function> map(Domain domain, Function function) {
  return {std::move(domain), std::move(function)};
}

template <class Domain, class Predicate>
class Filtered {
 public:
  using value_type = typename Domain::value_type;

  Filtered(Domain domain, Predicate predicate)
      : domain_(std::move(domain)), predicate_(std::move(predicate)) {}

  value_type draw(Draws& draws, Text name) const {
    const size_t start = detail::filter_start(draws.chooser());
    for (int tries = 1;; ++tries) {
      value_type value = draws.draw(name, domain_);
      const bool passed = predicate_(std::as_const(value));
      detail::filter_tried(draws.chooser(), name, start, tries, passed);
      if (passed) return value;
    }
  }

 private:
  Domain domain_;
  Predicate predicate_;
};

// The values of `domain` that satisfy `predicate`. After several misses the case is discarded, and
// a run warns of a filter that rejects most values.
template <class Domain, class Predicate>
Filtered<Domain, Predicate> filter(Domain domain, Predicate predicate) {
  return {std::move(domain), std::move(predicate)};
}

// Always `value`. It leaves nothing in the case file.
template <class T>
struct Just {
  using value_type = T;
  T draw(Draws& /*draws*/, Text /*name*/) const { return value; }
  T value;
};
template <class T>
Just<T> just(T value) {
  return {std::move(value)};
}

namespace detail {

// The values of a domain, each passed to `show(name, value)` as it is drawn.
template <class Domain, class Show>
struct Shown {
  using value_type = typename Domain::value_type;

  value_type draw(Draws& draws, Text name) const {
    value_type value = domain.draw(draws, name);
    show(name, value);
    return value;
  }

  Domain domain;
  Show show;
};
template <class Domain, class Show>
Shown<Domain, Show> shown_by(Show show, Domain domain) {
  return {std::move(domain), show};
}

template <class T, class First, class... Rest>
T draw_alternative(Draws& draws, size_t which, const First& first, const Rest&... rest) {
  if constexpr (sizeof...(Rest) > 0) {
    if (which > 0) return draw_alternative<T>(draws, which - 1, rest...);
  }
  return static_cast<T>(draws.draw("value", first));
}

}  // namespace detail

// A value of any of the domains, with the type of the first. It shrinks towards the first.
//   c.draw("beam", wf::one_of(wf::integers(1, 128), wf::element_of({0, 129})))
template <class First, class... Rest>
auto one_of(const First& first, const Rest&... rest) {
  return compose([=](Draws& draws) {
    const size_t which = draws.draw("which", integers<size_t>(0, sizeof...(Rest)));
    return detail::draw_alternative<typename First::value_type>(draws, which, first, rest...);
  });
}

}  // namespace warpfuzz
