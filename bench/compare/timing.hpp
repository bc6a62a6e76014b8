// The sizes, data and clock that the CUDA cases and their OpenCL twins share.
#pragma once

#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace compare {

inline constexpr int kThreads = 256;
inline constexpr int kElements = 1000;
inline constexpr int kTile = 16;
inline constexpr int kMatrix = 32;

// Small whole numbers, so that sums are exact in any order.
inline std::vector<float> numbers(size_t count) {
  std::vector<float> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<float>(i * 7919 % 17) - 8;
  return values;
}

inline std::vector<float> block_sums(const std::vector<float>& values) {
  std::vector<float> sums((values.size() + kThreads - 1) / kThreads);
  for (size_t i = 0; i < values.size(); ++i) sums[i / kThreads] += values[i];
  return sums;
}

// Of `left`, which has kMatrix columns, and a square `right`.
inline std::vector<float> product(const std::vector<float>& left, const std::vector<float>& right) {
  std::vector<float> result(left.size());
  for (size_t i = 0; i < result.size(); ++i) {
    for (size_t k = 0; k < kMatrix; ++k)
      result[i] += left[i / kMatrix * kMatrix + k] * right[k * kMatrix + i % kMatrix];
  }
  return result;
}

// A case allocates, uploads, launches, downloads and frees, and says whether its result is right.
using Case = std::function<bool()>;
// Prepares the case whose work is `scale` times the usual.
using CaseMaker = Case (*)(int scale);

// Repeats the named case, then prints its name, the cases in a second on the clock and in a second
// of processor time, and the peak of memory in KiB.
inline int time_case(int argc, char** argv, const std::map<std::string, CaseMaker>& makers) {
  const auto maker = makers.find(argc == 4 ? argv[1] : "");
  const int scale = argc == 4 ? static_cast<int>(std::strtol(argv[3], nullptr, 10)) : 0;
  if (maker == makers.end() || scale < 1) {
    std::fprintf(stderr, "usage: %s NAME SECONDS SCALE\n  the names are:", argv[0]);
    for (const auto& [name, make] : makers) std::fprintf(stderr, " %s", name.c_str());
    std::fputs("\n", stderr);
    return 2;
  }
  const Case run = maker->second(scale);
  bool right = run();  // Keeps start-up out of the timing.
  const std::clock_t processor_start = std::clock();
  const auto start = std::chrono::steady_clock::now();
  std::chrono::duration<double> elapsed{};
  double cases = 0;
  do {
    right &= run();
    ++cases;
    elapsed = std::chrono::steady_clock::now() - start;
  } while (elapsed.count() < std::strtod(argv[2], nullptr));
  const double used = static_cast<double>(std::clock() - processor_start) / CLOCKS_PER_SEC;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  if (!right) return std::fprintf(stderr, "%s gave a wrong result\n", argv[1]), 1;
  std::printf("%s\t%.1f\t%.1f\t%ld\n", argv[1], cases / elapsed.count(), cases / used,
              usage.ru_maxrss);
  return 0;
}

}  // namespace compare
