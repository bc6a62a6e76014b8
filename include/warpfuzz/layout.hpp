// Where the elements of a strided array lie, and exact facts about that. Nothing here overflows
// for any layout whose offsets fit in 127 bits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <ostream>
#include <utility>
#include <vector>

namespace warpfuzz {

// One coordinate for each axis of a layout.
using Index = std::vector<int64_t>;

// The element at index i lies at offset + i[0] * strides[0] + i[1] * strides[1] + ..., counted in
// elements from the start of its buffer. Rank 0 is a single element.
//
//   const wf::Layout column_major{{rows, columns}, {1, rows}};
struct Layout {
  std::vector<int64_t> lengths;
  std::vector<int64_t> strides;
  int64_t offset = 0;

  size_t rank() const { return lengths.size(); }
  bool empty() const {
    return std::any_of(lengths.begin(), lengths.end(), [](int64_t n) { return n <= 0; });
  }
  // Requires that bounds_of(*this) has a value.
  int64_t position(const Index& index) const {
    int64_t result = offset;
    for (size_t axis = 0; axis < rank(); ++axis) result += index[axis] * strides[axis];
    return result;
  }

  friend bool operator==(const Layout& a, const Layout& b) {
    return a.lengths == b.lengths && a.strides == b.strides && a.offset == b.offset;
  }
};

namespace detail {

__extension__ using Wide = __int128;

inline Wide magnitude(Wide value) { return value < 0 ? -value : value; }

inline void print_tuple(std::ostream& out, const std::vector<int64_t>& values) {
  out << '(';
  for (size_t i = 0; i < values.size(); ++i) out << (i == 0 ? "" : ", ") << values[i];
  out << ')';
}

// The axes that have more than one element, by the size of their strides, smallest first.
inline std::vector<size_t> stepping_axes(const Layout& layout) {
  std::vector<size_t> axes;
  axes.reserve(layout.rank());
  for (size_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.lengths[axis] > 1) axes.push_back(axis);
  }
  std::sort(axes.begin(), axes.end(), [&](size_t a, size_t b) {
    return std::pair(magnitude(layout.strides[a]), a) < std::pair(magnitude(layout.strides[b]), b);
  });
  return axes;
}

}  // namespace detail

inline std::ostream& operator<<(std::ostream& out, const Layout& layout) {
  detail::print_tuple(out << "lengths ", layout.lengths);
  detail::print_tuple(out << ", strides ", layout.strides);
  return out << ", offset " << layout.offset;
}

// The row-major layout without gaps. The product of the lengths must fit in 64 bits.
inline Layout packed_layout(std::vector<int64_t> lengths) {
  std::vector<int64_t> strides(lengths.size(), 1);
  for (size_t axis = lengths.size(); axis-- > 1;) {
    strides[axis - 1] = strides[axis] * std::max<int64_t>(lengths[axis], 1);
  }
  return {std::move(lengths), std::move(strides)};
}

// The positions from the lowest element up to just past the highest.
struct Bounds {
  int64_t begin = 0;
  int64_t end = 0;
};

// Nothing if a bound does not fit in 64 bits. A layout without elements has the bounds {0, 0}.
inline std::optional<Bounds> bounds_of(const Layout& layout) {
  if (layout.empty()) return Bounds{};
  detail::Wide begin = layout.offset;
  detail::Wide end = begin + 1;
  for (size_t axis = 0;; ++axis) {
    if (begin < std::numeric_limits<int64_t>::min() || end > std::numeric_limits<int64_t>::max()) {
      return std::nullopt;
    }
    if (axis == layout.rank())
      return Bounds{static_cast<int64_t>(begin), static_cast<int64_t>(end)};
    const detail::Wide reach = detail::Wide{layout.lengths[axis] - 1} * layout.strides[axis];
    (reach < 0 ? begin : end) += reach;
  }
}

// Whether some buffer could hold the layout: no element lies before its start, and its size in
// bytes fits in 63 bits.
inline bool is_addressable(const Layout& layout, size_t element_bytes) {
  const std::optional<Bounds> bounds = bounds_of(layout);
  return bounds && bounds->begin >= 0 &&
         bounds->end <= std::numeric_limits<int64_t>::max() / static_cast<int64_t>(element_bytes);
}

// Whether, with the axes sorted by the size of their strides, the first stride is not zero and each
// stride times its length is at most the next. Axes of length 1 do not count. A nested layout never
// overlaps itself, and most libraries ask for no more; see find_overlap() for the exact test.
inline bool is_nested(const Layout& layout) {
  if (layout.empty()) return true;
  detail::Wide covered = 1;
  for (const size_t axis : detail::stepping_axes(layout)) {
    const detail::Wide stride = detail::magnitude(layout.strides[axis]);
    if (stride < covered) return false;
    covered = stride * layout.lengths[axis];
  }
  return true;
}

// Calls visit(index) for every element, in row-major order of the indices.
template <class Visit>
void for_each_index(const std::vector<int64_t>& lengths, Visit visit) {
  if (std::any_of(lengths.begin(), lengths.end(), [](int64_t n) { return n <= 0; })) return;
  Index index(lengths.size(), 0);
  while (true) {
    visit(std::as_const(index));
    size_t axis = lengths.size();
    for (; axis > 0 && ++index[axis - 1] == lengths[axis - 1]; --axis) index[axis - 1] = 0;
    if (axis == 0) return;
  }
}

}  // namespace warpfuzz
