// A value for every offset, stored as ranges.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>

namespace warpfuzz::device {

// Offsets start out with a default T.
template <class T>
class RangeMap {
 public:
  bool untouched() const { return starts_.empty(); }

  void assign(uint64_t begin, uint64_t end, const T& value) {
    if (begin >= end) return;
    // The gaps of a tensor come in order, by the million.
    const bool is_last = starts_.empty() || starts_.rbegin()->first < begin;
    const auto after = is_last ? starts_.end() : starts_.upper_bound(end);
    const T resumed = after == starts_.begin() ? T{} : std::prev(after)->second;
    if (!is_last) starts_.erase(starts_.lower_bound(begin), after);
    starts_.emplace_hint(after, begin, value);
    starts_.emplace_hint(after, end, resumed);
  }

  // Calls visit(begin, end, value) for each part of the range, in order.
  template <class Visit>
  void for_each(uint64_t begin, uint64_t end, const Visit& visit) const {
    for (auto next = starts_.upper_bound(begin); begin < end; ++next) {
      const uint64_t stop = next == starts_.end() ? end : std::min(end, next->first);
      visit(begin, stop, next == starts_.begin() ? T{} : std::prev(next)->second);
      if (stop == end) return;
      begin = stop;
    }
  }

 private:
  std::map<uint64_t, T> starts_;
};

}  // namespace warpfuzz::device
