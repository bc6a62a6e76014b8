// `corpus`: merges cases into the corpus, and keeps only those that add coverage.
#include <algorithm>

#include "engine/commands/libfuzzer_run.hpp"
#include "engine/search/shrinker.hpp"
#include "engine/support/error.hpp"
#include "engine/support/order.hpp"

namespace warpfuzz::engine {

void prune_corpus(Trial& trial, const std::vector<CaseFile>& cases) {
  if (trial.drivers.run_libfuzzer == nullptr) {
    throw UsageError(
        "corpus needs coverage: pass the sources, or build the program with -fsanitize=fuzzer");
  }
  CountedWorker worker(trial, trial.search_options());
  std::vector<StoredCase> stored = replay_stored_cases(trial, worker);
  for (const CaseFile& file : cases) {
    const CaseResult result = worker.run(source_of(file));
    require_no_error(result);
    if (result.ending <= Ending::kRejected) stored.push_back({{}, result.choices});
    if (result.ending == Ending::kFinding) triage(trial, result);
  }
  if (stored.empty()) return;

  // libFuzzer keeps an input if it adds to those before it: first come those that stay anyway, then
  // the simplest.
  const auto may_go = [](const StoredCase& each) {
    return each.path.empty() || is_generated_name(each.path);
  };
  sort_stably(stored, [&](const StoredCase& a, const StoredCase& b) {
    if (may_go(a) != may_go(b)) return may_go(b);
    const double bits_a = extent_bits(a.choices), bits_b = extent_bits(b.choices);
    return bits_a != bits_b ? bits_a < bits_b : is_simpler(a.choices, b.choices);
  });
  FuzzOptions options{{&trial.property}};
  for (const StoredCase& each : stored)
    options.feed.push_back(pack_case(trial.property.key, 0, each.choices));
  LibFuzzerRun libfuzzer(trial);
  Worker sieve(trial.property, {.silent = true});
  libfuzzer.run(sieve, options, interrupted);
  if (sieve.journal().tally.cases() < stored.size() ||
      sieve.journal().ending > Ending::kDiscarded) {
    throw UsageError("the corpus of " + trial.property.name +
                     " did not run to its end, and is left as it was");
  }

  // Adding comes first, so that a kill in between loses nothing.
  const std::vector<std::string> useful = libfuzzer.take_new_inputs();
  std::set<std::string> kept;
  for (size_t i = 0; i < stored.size(); ++i) {
    if (!may_go(stored[i]) || std::ranges::find(useful, options.feed[i]) == useful.end()) continue;
    trial.result.corpus_added += add_to_corpus(trial, stored[i].choices) ? 1 : 0;
    kept.insert(corpus_path_of(trial, stored[i].choices));
  }
  size_t removed = 0;
  for (const StoredCase& each : stored) {
    if (each.path.empty() || !may_go(each) || kept.contains(each.path)) continue;
    remove_path(each.path);
    ++removed;
  }
  say(trial.property.name + ": the corpus has " + counted(corpus_paths(trial).size(), "case") +
      "; " + std::to_string(removed) + " removed\n");
}

}  // namespace warpfuzz::engine
