// `check`: the stored cases, then as many random ones as RapidCheck asks for.
#include <algorithm>
#include <exception>

#include "engine/commands/reached_lines.hpp"
#include "engine/commands/trial.hpp"
#include "engine/search/mutator.hpp"

namespace warpfuzz::engine {
namespace {

class RandomSearch {
 public:
  RandomSearch(Trial& trial, Worker& worker) : trial_(trial), worker_(worker) {}

  RandomStep step(uint64_t seed, int size) {
    if (trial_.should_stop()) return RandomStep::kStop;
    Source source{{}, seed, size};
    // Only a finished case tells which extents there are, so a huge one is made from the last.
    constexpr uint64_t kHugeOneIn = 12;
    Random random(seed + 1);
    Choices huge = last_;
    if (size >= kFullSize / 4 && random.one_in(kHugeOneIn << 2 * given_up_)) {
      const double hidden_bits = last_hidden_bits_ > 0 && random.one_in(2) ? last_hidden_bits_ : 0;
      if (steer_to_overflow(huge, random, {.hidden_bits = hidden_bits})) source.given = huge;
    }
    CaseResult result = worker_.run(source);
    require_no_error(result);
    if (result.ending == Ending::kFinding) {
      worker_.stop();
      triage(trial_, result);
    }
    if (result.ending == Ending::kTooLarge && !source.given.empty()) ++given_up_;
    if (result.ending == Ending::kAccepted) {
      last_ = std::move(result.choices);
      last_hidden_bits_ = result.hidden_bits;
    }
    // A skipped case may cost a process, so it does not earn another in its place.
    const bool is_discarded = result.ending == Ending::kDiscarded && result.unsupported.empty();
    return is_discarded ? RandomStep::kDiscarded : RandomStep::kCounted;
  }

  // RapidCheck reserves memory for every case that it is asked for.
  void run(RandomParameters parameters) {
    constexpr int kBatch = 100000;
    for (int left = parameters.max_success; left > 0 && !trial_.should_stop(); left -= kBatch) {
      parameters.max_success = std::min(left, kBatch);
      run_batch(parameters);
      parameters.seed = mix(parameters.seed + kGoldenGamma);
    }
  }

 private:
  // RapidCheck would take an exception for a failing case.
  void run_batch(const RandomParameters& parameters) {
    std::exception_ptr error;
    trial_.drivers.run_random(parameters, [&](uint64_t seed, int size) {
      try {
        if (parameters.verbose_progress) warn(".");
        return step(seed, size);
      } catch (...) {
        error = std::current_exception();
        return RandomStep::kStop;
      }
    });
    if (parameters.verbose_progress) warn("\n");
    if (error) std::rethrow_exception(error);
  }

  Trial& trial_;
  Worker& worker_;
  Choices last_;
  double last_hidden_bits_ = 0;
  int given_up_ = 0;  // Each huge case that is given up costs seconds, and makes the next rarer.
};

}  // namespace

void run_random_cases(Trial& trial, Worker& worker) {
  RandomParameters parameters = trial.drivers.random_parameters();
  parameters.seed = *trial.settings.seed;
  if (trial.settings.cases) parameters.max_success = static_cast<int>(*trial.settings.cases);
  RandomSearch search(trial, worker);
  // A property that seldom accepts must not fail by bad luck.
  constexpr int kRounds = 10;
  for (int round = 0; round < kRounds && parameters.max_success > 0; ++round, ++parameters.seed) {
    search.run(parameters);
    const Tally& tally = worker.journal().tally;
    if (tally[Ending::kAccepted] > 0 || tally[Ending::kTooLarge] > 0 ||
        !trial.result.findings.empty())
      break;
  }
}

void check(Trial& trial) {
  CountedWorker worker(trial, trial.search_options());
  const ReachedLines reached(trial, worker);
  replay_stored_cases(trial, worker);
  run_random_cases(trial, worker);
}

}  // namespace warpfuzz::engine
