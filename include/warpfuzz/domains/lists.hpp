// Domains of lists and optional values. The case file shows them as arrays.
#pragma once

#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "warpfuzz/draws.hpp"

namespace warpfuzz {

template <class DomainAt>
class Lists {
 public:
  using Domain = std::decay_t<std::invoke_result_t<const DomainAt&, size_t>>;
  using value_type = std::vector<typename Domain::value_type>;

  Lists(DomainAt domain_at, size_t min_size, size_t max_size)
      : domain_at_(std::move(domain_at)), min_size_(min_size), max_size_(max_size) {}

  value_type draw(Draws& draws, Text name) const {
    const size_t size = detail::open_list(draws.chooser(), name, min_size_, max_size_);
    const detail::Scope scope(draws);
    value_type values;
    values.reserve(size);
    for (size_t i = 0; i < size; ++i) values.push_back(draws.draw({}, domain_at_(i)));
    return values;
  }

 private:
  DomainAt domain_at_;
  size_t min_size_;
  size_t max_size_;
};

// A std::vector of `min_size` to `max_size` elements, each drawn on its own. For bulk data use
// Case::values, which keeps a long vector as one seed.
//   auto lengths = c.draw("lengths", wf::lists(wf::integers(0, frames), batch, batch));
template <class Domain>
auto lists(Domain element, size_t min_size, size_t max_size) {
  auto same = [element = std::move(element)](size_t) -> const Domain& { return element; };
  return Lists<decltype(same)>(std::move(same), min_size, max_size);
}

// A std::vector of `size` elements, where element i is drawn from the domain `domain_at(i)`.
//   c.draw("index", wf::indexed(rank, [&](size_t i) { return wf::integers(0, shape[i] - 1); }))
template <class DomainAt>
Lists<DomainAt> indexed(size_t size, DomainAt domain_at) {
  return {std::move(domain_at), size, size};
}

template <class Domain>
class Optional {
 public:
  using value_type = std::optional<typename Domain::value_type>;

  explicit Optional(Domain domain) : domain_(std::move(domain)) {}

  value_type draw(Draws& draws, Text name) const {
    const bool present = detail::open_list(draws.chooser(), name, 0, 1) == 1;
    const detail::Scope scope(draws);
    return present ? value_type(draws.draw({}, domain_)) : std::nullopt;
  }

 private:
  Domain domain_;
};

// Nothing, or a value of `domain`.
template <class Domain>
Optional<Domain> optional(Domain domain) {
  return Optional<Domain>(std::move(domain));
}

}  // namespace warpfuzz
