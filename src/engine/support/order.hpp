// A stable sort. clang 22 warns of a deprecated call inside libstdc++ 12's.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace warpfuzz::engine {

template <class Item, class Less>
void sort_stably(std::vector<Item>& items, const Less& less) {
  std::vector<size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    return a < b ? !less(items[b], items[a]) : less(items[a], items[b]);
  });
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const size_t index : order) sorted.push_back(std::move(items[index]));
  items = std::move(sorted);
}

}  // namespace warpfuzz::engine
