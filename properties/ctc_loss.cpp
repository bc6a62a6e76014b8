// What must hold of the CTC loss and its gradient.
#include <algorithm>
#include <climits>
#include <cmath>
#include <string_view>
#include <vector>
#include <warpfuzz/warpfuzz.hpp>

#include "problems/ctc_loss.hpp"
#include "reference/ctc_loss.hpp"

namespace wf = warpfuzz;
namespace ctc = kernels::ctc_loss;

namespace {

// Past a block of threads in classes and in states, and still quick on the CPU.
constexpr problems::CtcLimits kSmall{48, 4, 80, 40};
constexpr problems::CtcLimits kLarge{1 << 16, 1 << 16, 1 << 16, ctc::kMaxLabelLength};

// A small problem with strided, drawn input, and the same input on the host.
template <class T>
struct Example {
  explicit Example(wf::Case& c) : problem(problems::draw_ctc<T>(c, kSmall)) {
    problem.apply_softmax = !c.draw("given_log_probabilities", wf::booleans());
    problems::draw_strides(c, problem);
    const auto elements = problem.apply_softmax ? wf::reals(-8.F, 8.F) : wf::reals(-16.F, 0.F);
    const auto tensor = wf::input_tensor<T>(
        c, "input", problems::layout_of(problem, problem.input_strides), elements);
    input = tensor.data();
    values = tensor.read();
    labels = problems::split_labels(problem);
  }

  std::vector<std::vector<double>> rows(int n) const {
    std::vector<std::vector<double>> result;
    for (int t = 0; t < problem.input_lengths[n]; ++t) {
      const auto row = values.begin() + (t * problem.batch + n) * problem.classes;
      result.emplace_back(row, row + problem.classes);
    }
    return result;
  }

  double loss(int n, const std::vector<std::vector<double>>& rows) const {
    return reference::ctc_loss(rows, labels[n], problem.blank, problem.apply_softmax);
  }

  ctc::Problem problem;
  const T* input = nullptr;
  std::vector<T> values;
  std::vector<std::vector<int>> labels;
};

// Every frame adds a few rounding errors, each relative to the sum so far.
wf::Tolerance loss_tolerance(int frames) {
  const double error = 3e-7 * (frames + 8);
  return wf::absolute(8 * error) + wf::relative(error);
}

bool is_legal(const ctc::Problem& problem) {
  if (problem.frames < 1 || problem.batch < 1) return false;
  if (problem.blank < 0 || problem.blank >= problem.classes) return false;
  const size_t batch = problem.batch;
  if (problem.input_lengths.size() != batch || problem.label_lengths.size() != batch) return false;
  size_t total = 0;
  for (size_t n = 0; n < batch; ++n) {
    if (problem.input_lengths[n] < 0 || problem.input_lengths[n] > problem.frames) return false;
    if (problem.label_lengths[n] < 0 || problem.label_lengths[n] > 8192) return false;
    total += problem.label_lengths[n];
  }
  for (const int label : problem.labels) {
    if (label < 0 || label >= problem.classes || label == problem.blank) return false;
  }
  const size_t bytes = problem.type == ctc::DataType::kFloat ? 4 : 2;
  const wf::Layout gradient = problems::layout_of(problem, problem.gradient_strides);
  return total == problem.labels.size() && wf::is_nested(gradient) &&
         wf::is_addressable(gradient, bytes) &&
         wf::is_addressable(problems::layout_of(problem, problem.input_strides), bytes);
}

}  // namespace

// Takes a legal problem and changes one thing, which may or may not spoil it.
WARPFUZZ_TYPED_PROPERTY(ctc_loss_accepts_the_legal, c, T, float, wf::Half) {
  ctc::Problem problem = problems::draw_ctc<T>(c, {1 << 16, 8, 1 << 16, 16});
  const auto move = [&](int& setting, int limit) {
    setting = c.draw("value", wf::element_of({1, 0, -1, limit, limit + 1, INT_MIN, INT_MAX}));
  };
  const auto any_of = [&](std::vector<int>& values) -> int& {
    return values[c.draw("index", wf::integers<size_t>(0, values.size() - 1))];
  };
  const auto any_strides = [&] {
    return problems::strides_of(
        c.draw("layout", wf::layouts({problem.frames, problem.batch, problem.classes})));
  };
  const std::string_view changed = c.draw(
      "changed", wf::element_of({"nothing", "frames", "batch", "classes", "blank", "input_length",
                                 "label_length", "label", "long_label", "input", "gradient"}));
  if (changed == "frames") move(problem.frames, problem.frames - 1);
  if (changed == "batch") move(problem.batch, problem.batch);
  if (changed == "classes") move(problem.classes, problem.classes - 1);
  if (changed == "blank") move(problem.blank, problem.classes - 1);
  if (changed == "input_length") move(any_of(problem.input_lengths), problem.frames);
  if (changed == "label_length") move(any_of(problem.label_lengths), problem.frames);
  if (changed == "label" && !problem.labels.empty())
    move(any_of(problem.labels), problem.classes - 1);
  if (changed == "long_label") {
    const int length = c.draw("length", wf::integers(8191, 8193));
    const int extra = length - std::exchange(problem.label_lengths.back(), length);
    problem.labels.insert(problem.labels.end(), extra, problem.blank == 0 ? 1 : 0);
  }
  if (changed == "input") problem.input_strides = any_strides();
  if (changed == "gradient") problem.gradient_strides = any_strides();

  const wf::Outcome outcome = c.attempt([&] { return ctc::validate(problem); });
  WARPFUZZ_CHECK(outcome.accepted_iff(is_legal(problem)));
}

WARPFUZZ_TYPED_PROPERTY(ctc_loss_runs_clean, c, T, float, wf::Half) {
  ctc::Problem problem = problems::draw_ctc<T>(c, kLarge);
  problem.apply_softmax = !c.draw("given_log_probabilities", wf::booleans());
  const size_t count = static_cast<size_t>(problem.frames) * problem.batch * problem.classes;
  const auto input = c.input<T>("input", count, wf::reals(-16.F, 0.F));
  const bool with_gradient = c.draw("with_gradient", wf::booleans());
  problems::run_ctc(c, problem, input.data(),
                    with_gradient ? c.output<T>("gradient", count).data() : nullptr);
}

WARPFUZZ_TYPED_PROPERTY(ctc_loss_is_finite_iff_aligned, c, T, float, wf::Half) {
  const Example<T> example(c);
  const auto losses = problems::run_ctc(c, example.problem, example.input);
  for (int n = 0; n < example.problem.batch; ++n) {
    if (reference::frames_needed(example.labels[n]) <= example.problem.input_lengths[n]) continue;
    WARPFUZZ_CHECK(wf::equal(losses[n], INFINITY)) << "utterance " << n << " has no alignment";
    losses.write(n, {0});
  }
  WARPFUZZ_CHECK(wf::all_finite(losses));
}

WARPFUZZ_TYPED_PROPERTY(ctc_loss_matches_the_cpu, c, T, float, wf::Half) {
  const Example<T> example(c);
  std::vector<double> expected(example.problem.batch);
  for (int n = 0; n < example.problem.batch; ++n) expected[n] = example.loss(n, example.rows(n));
  WARPFUZZ_CHECK(wf::all_close(problems::run_ctc(c, example.problem, example.input), expected,
                               loss_tolerance(example.problem.frames)));
}

WARPFUZZ_TYPED_PROPERTY(ctc_loss_matches_the_closed_form, c, T, float, wf::Half) {
  const ctc::Problem problem = problems::draw_ctc<T>(c, {1 << 12, 1 << 12, 1 << 12, 1 << 8});
  const size_t count = static_cast<size_t>(problem.frames) * problem.batch * problem.classes;
  const float logit = c.draw("logit", wf::reals(-8.F, 8.F));
  const auto input = c.computed<T>("input", count, [logit](size_t) { return logit; });
  const std::vector<float> losses = problems::run_ctc(c, problem, input.data()).read();

  const auto labels = problems::split_labels(problem);
  for (int n = 0; n < problem.batch; ++n) {
    const int frames = problem.input_lengths[n];
    const double expected = reference::uniform_ctc_loss(frames, problem.classes, labels[n]);
    WARPFUZZ_CHECK(wf::is_close(losses[n], expected, loss_tolerance(frames))) << "utterance " << n;
  }
}

WARPFUZZ_TYPED_PROPERTY(ctc_gradient_matches_differences, c, T, float, wf::Half) {
  const Example<T> example(c);
  const ctc::Problem& problem = example.problem;
  const auto gradient =
      wf::output_tensor<T>(c, "gradient", problems::layout_of(problem, problem.gradient_strides));
  problems::run_ctc(c, problem, example.input, gradient.data());
  WARPFUZZ_CHECK(wf::all_finite(gradient.read()));

  // A difference costs two whole losses, so one frame is probed, at each sort of class.
  const int n = c.draw("utterance", wf::integers(0, problem.batch - 1));
  const int t = c.draw("frame", wf::integers(0, problem.frames - 1));
  std::vector<int> probes{problem.blank, c.draw("class", wf::integers(0, problem.classes - 1))};
  if (const std::vector<int>& labels = example.labels[n]; !labels.empty()) {
    probes.push_back(labels[c.draw("label", wf::integers<size_t>(0, labels.size() - 1))]);
  }
  const bool counts = t < problem.input_lengths[n] &&
                      reference::frames_needed(example.labels[n]) <= problem.input_lengths[n];
  for (const int probe : probes) {
    const auto nudged = [&](double step) {
      auto rows = example.rows(n);
      rows[t][probe] += step;
      return example.loss(n, rows);
    };
    constexpr double kStep = 1e-4;
    const double expected = counts ? (nudged(kStep) - nudged(-kStep)) / (2 * kStep) : 0;
    // A derivative is the exponential of a difference of floats that may each be near a thousand.
    WARPFUZZ_CHECK(
        wf::is_close(gradient.at({t, n, probe}), expected, wf::absolute(2e-3) + wf::ulps(1)))
        << "class " << probe;
  }
}
