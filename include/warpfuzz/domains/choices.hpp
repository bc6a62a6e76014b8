// Domains that pick one of a few values. They shrink towards the first.
#pragma once

#include <initializer_list>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include "warpfuzz/domains/numbers.hpp"

namespace warpfuzz {

template <class T>
class ElementOf {
 public:
  using value_type = T;

  static constexpr const char* kRemark = "shown by index among the listed values";

  explicit ElementOf(std::vector<T> values) : values_(std::move(values)) {
    if (values_.empty()) detail::misuse("wf::element_of needs at least one value");
  }

  T draw(Draws& draws, Text name) const {
    if constexpr (std::is_convertible_v<const T&, Text>) {
      const std::vector<Text> names(values_.begin(), values_.end());
      return values_[detail::draw_named(draws.chooser(), name, names.data(), names.size())];
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      using Shown = std::conditional_t<std::is_enum_v<T>, int64_t, T>;
      std::vector<uint64_t> bits(values_.size());
      for (size_t i = 0; i < bits.size(); ++i) {
        bits[i] = detail::to_bits(static_cast<Shown>(values_[i]));
      }
      return values_[detail::draw_listed(draws.chooser(), name, detail::type_of<Shown>(),
                                         bits.data(), bits.size())];
    } else {
      detail::explain_draw(name, kRemark);
      return values_[detail::draw_number(draws.chooser(), name, range())];
    }
  }
  detail::Range range() const { return {detail::Type::kUnsigned, 0, 0, values_.size() - 1}; }
  T from_bits(uint64_t index) const { return values_[index]; }

 private:
  std::vector<T> values_;
};

// One of the given values. The case file shows a number or a string as itself, and anything else,
// or an element of a buffer, as its index.
//   const int block = c.draw("block", wf::element_of({64, 128, 256}));
template <class T>
ElementOf<T> element_of(std::initializer_list<T> values) {
  return ElementOf<T>(std::vector<T>(values));
}
template <class T>
ElementOf<T> element_of(std::vector<T> values) {
  return ElementOf<T>(std::move(values));
}

template <class T>
class Named {
 public:
  using value_type = T;

  Named(std::initializer_list<std::pair<const char*, T>> options) {
    if (options.size() == 0) detail::misuse("wf::named needs at least one value");
    names_.reserve(options.size());
    values_.reserve(options.size());
    for (const auto& option : options) {
      names_.emplace_back(option.first);
      values_.push_back(option.second);
    }
  }

  T draw(Draws& draws, Text name) const {
    return values_[detail::draw_named(draws.chooser(), name, names_.data(), names_.size())];
  }

 private:
  std::vector<Text> names_;
  std::vector<T> values_;
};

// One of the given values, which the case file shows by its name, a string literal.
//   c.draw("order", wf::named<Order>({{"row", Order::kRow}, {"column", Order::kColumn}}))
template <class T>
Named<T> named(std::initializer_list<std::pair<const char*, T>> options) {
  return Named<T>(options);
}

// A size at the limit of an offset type: its maximum or one of the two sizes below. For types wider
// than 32 bits, a size beside 2^31 or 2^32, or a little above that.
//   const Offset count = c.draw("count", wf::offset_limits<Offset>());
template <class Offset>
ElementOf<Offset> offset_limits() {
  if constexpr (sizeof(Offset) <= 4) {
    constexpr Offset kMax = std::numeric_limits<Offset>::max();
    return element_of<Offset>({kMax - 2, kMax - 1, kMax});
  } else {
    constexpr Offset k31 = Offset{1} << 31, k32 = Offset{1} << 32;
    // Far enough above 2^32 that whole blocks, of any usual tile size, lie beyond it.
    constexpr Offset kCap = k32 + 2000000;
    return element_of<Offset>({k31 - 1, k31, k31 + 1, k32 - 1, k32, k32 + 1, kCap});
  }
}

}  // namespace warpfuzz
