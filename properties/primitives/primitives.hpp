// What must hold of a library of device-wide primitives, against the standard library. rocPRIM and
// CUB share these checks, and the convention that a call without storage asks how much it needs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>
#include <warpfuzz/warpfuzz.hpp>

// Many tiles, yet a fraction of a second. Radix sorts change algorithm above 2^20 keys: build with
// a larger value to get there.
#ifndef PRIMITIVES_MAX_LENGTH
#define PRIMITIVES_MAX_LENGTH (1 << 16)
#endif

namespace primitives {

namespace wf = warpfuzz;

inline int draw_length(wf::Case& c) {
  return c.draw("length", wf::extent(0, PRIMITIVES_MAX_LENGTH));
}

// Values of any width, so that both duplicates and every digit occur.
inline std::vector<uint32_t> draw_values(wf::Case& c) {
  const int length = draw_length(c);
  const uint32_t largest = UINT32_MAX >> c.draw("unused_bits", wf::integers(0, 31));
  return c.values<uint32_t>("values", length, wf::integers(0U, largest));
}

template <class Call>
void run_with_storage(wf::Case& c, Call call) {
  size_t bytes = 0;
  WARPFUZZ_CHECK(c.accepts([&] { return call(nullptr, bytes); }));
  const auto storage = c.scratch("storage", bytes);
  WARPFUZZ_CHECK(c.accepts([&] { return call(storage.data(), bytes); }));
}

// The bits of a key that a radix sort looks at.
struct BitRange {
  int first = 0;
  int end = 32;
};

inline BitRange draw_bit_range(wf::Case& c) {
  if (!c.draw("some_bits", wf::booleans())) return {};
  const int first = c.draw("first_bit", wf::integers(0, 31));
  return {first, 32 - c.draw("ignored_high_bits", wf::integers(0, 31 - first))};
}

// sort(storage, bytes, keys, sorted_keys, values, sorted_values, length) must be stable, and look
// only at `bits`.
template <class Sort>
void check_sort(wf::Case& c, BitRange bits, Sort sort) {
  const std::vector<uint32_t> keys = draw_values(c);
  const int length = static_cast<int>(keys.size());
  std::vector<uint32_t> order(length);
  std::iota(order.begin(), order.end(), 0U);

  const auto in = c.upload("keys", keys);
  const auto indices = c.upload("indices", order);
  const auto sorted_keys = c.output<uint32_t>("sorted_keys", length);
  const auto sorted_indices = c.output<uint32_t>("sorted_indices", length);
  run_with_storage(c, [&](void* storage, size_t& bytes) {
    return sort(storage, bytes, in.data(), sorted_keys.data(), indices.data(),
                sorted_indices.data(), length);
  });

  const auto digits = [&](uint32_t i) {
    return keys[i] << (32 - bits.end) >> (32 - bits.end + bits.first);
  };
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
    return std::pair(digits(a), a) < std::pair(digits(b), b);
  });
  WARPFUZZ_CHECK(wf::equal(sorted_indices.read(), order));
  for (uint32_t& index : order) index = keys[index];
  WARPFUZZ_CHECK(wf::equal(sorted_keys.read(), order));
}

// scan(storage, bytes, in, out, length) gives inclusive sums, also in place.
template <class Scan>
void check_scan(wf::Case& c, Scan scan) {
  std::vector<uint32_t> values = draw_values(c);
  const auto in = c.upload("in", values);
  const auto out = c.draw("in_place", wf::booleans()) ? in : c.output<uint32_t>("out", in.size());
  run_with_storage(c, [&](void* storage, size_t& bytes) {
    return scan(storage, bytes, in.data(), out.data(), static_cast<int>(in.size()));
  });
  std::partial_sum(values.begin(), values.end(), values.begin());
  WARPFUZZ_CHECK(wf::equal(out.read(), values));
}

struct Plus {
  __host__ __device__ uint32_t operator()(uint32_t a, uint32_t b) const { return a + b; }
};

// reduce(storage, bytes, in, out, length, initial) gives the sum.
template <class Reduce>
void check_reduce(wf::Case& c, Reduce reduce) {
  const std::vector<uint32_t> values = draw_values(c);
  const uint32_t initial = c.draw("initial", wf::integers<uint32_t>());
  const auto in = c.upload("in", values);
  const auto sum = c.output<uint32_t>("sum", 1);
  run_with_storage(c, [&](void* storage, size_t& bytes) {
    return reduce(storage, bytes, in.data(), sum.data(), static_cast<int>(in.size()), initial);
  });
  WARPFUZZ_CHECK(wf::equal(sum[0], std::accumulate(values.begin(), values.end(), initial)));
}

struct IsMultiple {
  uint32_t divisor;
  __host__ __device__ bool operator()(uint32_t value) const { return value % divisor == 0; }
};

// select(storage, bytes, in, out, count, length, predicate) keeps the matches, in order.
template <class Select>
void check_select(wf::Case& c, Select select) {
  const std::vector<uint32_t> values = draw_values(c);
  const IsMultiple predicate{c.draw("divisor", wf::integers(1U, 1000U))};
  std::vector<uint32_t> expected;
  std::copy_if(values.begin(), values.end(), std::back_inserter(expected), predicate);

  const auto in = c.upload("in", values);
  const auto out = c.output<uint32_t>("out", expected.size());
  const auto count = c.output<uint32_t>("count", 1);
  run_with_storage(c, [&](void* storage, size_t& bytes) {
    return select(storage, bytes, in.data(), out.data(), count.data(), static_cast<int>(in.size()),
                  predicate);
  });
  WARPFUZZ_CHECK(wf::equal(count[0], expected.size()));
  WARPFUZZ_CHECK(wf::equal(out.read(), expected));
}

}  // namespace primitives
