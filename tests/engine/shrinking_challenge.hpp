// The eleven problems of the public shrinking challenge, each with its known minimum.
#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "engine/search/shrinker.hpp"
#include "sampling.hpp"

namespace warpfuzz::engine::challenge {

using Ints = std::vector<int>;
using Nested = std::vector<Ints>;

// Empty if the property holds, and else the value as text.
using Attempt = std::string (*)(Draws&);

struct Problem {
  const char* name;
  Attempt attempt;
  const char* minimum;
  const char* local_minimum = nullptr;  // As small, but more than one step away.
};

template <class T>
std::string failure_if(bool fails, const T& value) {
  return fails ? (Message() << value).text() : "";
}

inline Ints any_ints(Draws& d) { return d.draw("x", wf::lists(wf::integers<int>(), 0, 100)); }

inline std::string reverse(Draws& d) {
  const Ints x = any_ints(d);
  return failure_if(x != Ints(x.rbegin(), x.rend()), x);
}

inline std::string length_list(Draws& d) {
  const int length = d.draw("length", wf::integers(1, 100));
  const Ints x = d.draw("x", wf::lists(wf::integers(0, 1000), length, length));
  return failure_if(*std::ranges::max_element(x) >= 900, x);
}

inline std::string bound5(Draws& d) {
  const auto sum = [](const std::vector<int16_t>& values) {
    int16_t total = 0;
    for (const int16_t value : values) total = static_cast<int16_t>(total + value);
    return total;
  };
  const auto small =
      wf::filter(wf::lists(wf::integers<int16_t>(), 0, 10), [&](auto& x) { return sum(x) < 256; });
  const auto lists = d.draw("x", wf::lists(small, 5, 5));
  std::vector<int16_t> sums;
  for (const auto& list : lists) sums.push_back(sum(list));
  return failure_if(sum(sums) >= 5 * 256, lists);
}

inline std::string large_union_list(Draws& d) {
  const Nested x = d.draw("x", wf::lists(wf::lists(wf::integers<int>(), 0, 100), 0, 100));
  std::set<int> all;
  for (const Ints& list : x) all.insert(list.begin(), list.end());
  return failure_if(all.size() >= 5, x);
}

struct Expression {
  std::string text;
  int64_t value;
  bool divides_by_zero;
};

inline Expression expression(Draws& d, int depth) {
  const int kind = d.draw("kind", wf::integers(0, depth < 5 ? 2 : 0));
  if (kind == 0) {
    const int16_t value = d.draw("value", wf::integers<int16_t>());
    return {std::to_string(value), value, false};
  }
  const auto operand = wf::compose([&](Draws& inner) { return expression(inner, depth + 1); });
  const Expression left = d.draw("left", operand), right = d.draw("right", operand);
  d.assume(kind == 1 || right.text != "0");
  const bool by_zero = kind == 2 && right.value == 0;
  return {"(" + left.text + (kind == 1 ? " + " : " / ") + right.text + ")",
          kind == 1 ? left.value + right.value
          : by_zero ? 0
                    : left.value / right.value,
          by_zero || left.divides_by_zero || right.divides_by_zero};
}

inline std::string calculator(Draws& d) {
  const Expression x = d.draw("x", wf::compose([](Draws& inner) { return expression(inner, 0); }));
  return failure_if(x.divides_by_zero, x.text);
}

template <int kLeast, int kMost>
std::string difference(Draws& d) {
  const int a = d.draw("a", wf::integers(1, INT32_MAX)),
            b = d.draw("b", wf::integers(1, INT32_MAX));
  return failure_if(a >= 10 && std::abs(a - b) >= kLeast && std::abs(a - b) <= kMost, Ints{a, b});
}

inline std::string coupling(Draws& d) {
  const Ints x = d.draw("x", wf::lists(wf::integers(0, 10), 0, 100));
  d.assume(std::ranges::all_of(x, [&](size_t value) { return value < x.size(); }));
  bool coupled = false;
  for (int i = 0; i < std::ssize(x); ++i) coupled |= x[i] != i && x[x[i]] == i;
  return failure_if(coupled, x);
}

inline std::string deletion(Draws& d) {
  const Ints x = any_ints(d);
  const size_t index = d.draw("index", wf::integers(0, 10));
  d.assume(index < x.size());
  return failure_if(std::ranges::count(x, x[index]) > 1, Nested{x, {x[index]}});
}

inline std::string distinct(Draws& d) {
  const Ints x = any_ints(d);
  return failure_if(std::set(x.begin(), x.end()).size() >= 3, x);
}

inline std::string nested_lists(Draws& d) {
  const Nested x = d.draw("x", wf::lists(wf::lists(wf::just(0), 0, 100), 0, 100));
  size_t total = 0;
  for (const Ints& list : x) total += list.size();
  return failure_if(total > 10, x);
}

// A node is its key and two children, or nothing.
struct Heap {
  int key = 0;
  std::vector<Heap> children;

  bool empty() const { return children.empty(); }
  std::string text() const {
    return empty() ? "-"
                   : "(" + std::to_string(key) + " " + children[0].text() + " " +
                         children[1].text() + ")";
  }
  void list(Ints& keys) const {
    if (empty()) return;
    keys.push_back(key);
    children[1].list(keys);
    children[0].list(keys);
  }
};

inline Heap heap(Draws& d, int least, int depth) {
  if (!d.draw("node", wf::integers(false, depth < 5))) return {};
  const int key = d.draw("key", wf::integers(least, INT32_MAX));
  const auto child = wf::compose([&](Draws& inner) { return heap(inner, key, depth + 1); });
  return {key, {d.draw("left", child), d.draw("right", child)}};
}

inline Heap merge(const Heap& a, const Heap& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return a.key <= b.key ? Heap{a.key, {merge(a.children[1], b), a.children[0]}} : merge(b, a);
}

// The fault: after the first merge, the rest of the heap is listed without being sorted.
inline std::string binary_heap(Draws& d) {
  const Heap x = d.draw("x", wf::compose([](Draws& inner) { return heap(inner, 0, 0); }));
  if (x.empty()) return "";
  Ints keys{x.key};
  merge(x.children[0], x.children[1]).list(keys);
  return failure_if(!std::ranges::is_sorted(keys), x.text());
}

// "difference" is one problem with three variants.
inline const Problem kProblems[]{
    {"reverse", reverse, "[0, 1]"},
    {"lengthlist", length_list, "[900]"},
    {"bound5", bound5, "[[], [], [], [-1], [-32768]]"},
    {"large_union_list", large_union_list, "[[0, 1, -1, 2, -2]]"},
    {"calculator", calculator, "(0 / (0 + 0))"},
    {"difference_zero", difference<0, 0>, "[10, 10]"},
    {"difference_small", difference<1, 4>, "[10, 6]"},
    {"difference_one", difference<1, 1>, "[10, 9]"},
    {"coupling", coupling, "[1, 0]"},
    {"deletion", deletion, "[[0, 0], [0]]"},
    {"distinct", distinct, "[0, 1, -1]"},
    {"nestedlists", nested_lists, "[[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]]"},
    {"binheap", binary_heap, "(0 - (0 (0 - -) (1 - -)))", "(0 (0 (1 - -) -) (0 - -))"},
};

struct Solution {
  std::string value;
  size_t evaluations;  // After the first failure.
};

inline Solution solve(const Problem& problem, uint64_t seed) {
  std::string value;
  const auto fails = [&](const Source& source) -> std::optional<Choices> {
    const auto result = run_draws(source, problem.attempt);
    if (!result || result->value.empty()) return std::nullopt;
    value = result->value;
    return result->choices;
  };
  std::optional<Choices> failing;
  for (uint64_t i = 0; !failing; ++i)
    failing = fails({{}, seed << 32 | i, static_cast<int>(i % kFullSize)});
  const Shrunk shrunk = shrink(
      *failing, [&](const Choices& candidate) { return fails({candidate}); }, [] { return false; });
  fails({shrunk.choices});
  return {value, shrunk.evaluations};
}

}  // namespace warpfuzz::engine::challenge
