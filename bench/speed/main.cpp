// Times each workload on the virtual GPU and as plain loops, in turns, and prints the ratio.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "workloads.hpp"

namespace {

struct Row {
  const char* name;
  int elements;
  Workload on_gpu;
  Workload in_loops;
};

constexpr Row kTable[] = {
    {"softmax", kRows * kWidth, softmax_on_gpu, softmax_in_loops},
    {"shuffle-sort", 4 * kThreads, sort_lanes_on_gpu, sort_lanes_in_loops},
    {"rocprim-scan", 10000, scan_on_gpu, scan_in_loops},
};

// Many short rounds, so that a pause of the process spoils few of them.
constexpr int kRounds = 301;
constexpr int kCasesInRound = 10;

double microseconds_for(Workload workload, const std::vector<float>& input) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kCasesInRound; ++i) workload(input);
  const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
  return taken.count() / kCasesInRound;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

bool agree(const std::vector<float>& a, const std::vector<float>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](float x, float y) { return std::fabs(x - y) <= 1e-3f * std::fabs(y); });
}

}  // namespace

int main(int argc, char** argv) {
  std::printf("%-14s %12s %12s %8s\n", "workload", "checked, us", "loops, us", "ratio");
  for (const Row& row : kTable) {
    if (argc > 1 && std::strcmp(argv[1], row.name) != 0) continue;
    std::vector<float> input(row.elements);
    for (int i = 0; i < row.elements; ++i) input[i] = static_cast<float>(i % 17) * 0.1f;
    if (!agree(row.on_gpu(input), row.in_loops(input))) {
      std::printf("%s gives different results on the two sides\n", row.name);
      return 1;
    }
    std::vector<double> checked;
    std::vector<double> loops;
    for (int round = 0; round < kRounds; ++round) {
      checked.push_back(microseconds_for(row.on_gpu, input));
      loops.push_back(microseconds_for(row.in_loops, input));
    }
    std::printf("%-14s %12.1f %12.1f %8.2f\n", row.name, median(checked), median(loops),
                median(checked) / median(loops));
  }
}
