// Cases of the size that fuzzing makes, each as GPU code and as plain loops over the same threads.
#pragma once

#include <vector>

// Each takes its input from the host and brings its result back, as a property does.
using Workload = std::vector<float> (*)(const std::vector<float>& input);

constexpr int kThreads = 256;
constexpr int kRows = 4;
constexpr int kWidth = 300;

// Four blocks, each with two tree reductions in shared memory: 19 barriers.
std::vector<float> softmax_on_gpu(const std::vector<float>& input);
std::vector<float> softmax_in_loops(const std::vector<float>& input);

// Every 32 lanes sort their values, through 15 shuffles.
std::vector<float> sort_lanes_on_gpu(const std::vector<float>& input);
std::vector<float> sort_lanes_in_loops(const std::vector<float>& input);

// rocPRIM's inclusive scan, against one plain pass.
std::vector<float> scan_on_gpu(const std::vector<float>& input);
std::vector<float> scan_in_loops(const std::vector<float>& input);
