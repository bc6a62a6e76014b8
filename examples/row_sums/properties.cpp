// What must hold of row_sums.
#include <numeric>
#include <warpfuzz/warpfuzz.hpp>

#include "row_sums.hpp"

namespace wf = warpfuzz;

WARPFUZZ_PROPERTY(row_sums_match_a_plain_loop, c) {
  const int rows = c.draw("rows", wf::extent(0, 8));
  const int width = c.draw("width", wf::extent(1, 500));
  auto matrix = c.input<int>("matrix", size_t(rows) * width, wf::integers(-1000, 1000));
  auto sums = c.output<int>("sums", rows);

  row_sums(matrix.data(), sums.data(), rows, width);

  const std::vector<int> values = matrix.read();
  const std::vector<int> results = sums.read();
  for (int row = 0; row < rows; ++row) {
    const auto first = values.begin() + row * width;
    WARPFUZZ_CHECK(results[row] == std::accumulate(first, first + width, 0));
  }
}
