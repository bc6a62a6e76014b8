#include "engine/commands/shrinking.hpp"

#include <map>

#include "device/options.hpp"
#include "engine/search/shrinker.hpp"
#include "engine/support/error.hpp"

namespace warpfuzz::engine {
namespace {

// Symbolising a stack takes longer than all else in a failing run, so candidates run without it. A
// host stack then has addresses only, and each new one is looked up once.
class SameFinding {
 public:
  SameFinding(const Trial& trial, const CaseResult& failure, bool quick_samples)
      : trial_(trial),
        identity_(failure.findings.front().identity),
        suppressed_(failure.suppressed),
        worker_(trial.property, options_for(trial, failure)) {
    worker_.options().quick_samples = quick_samples;
  }

  std::optional<Choices> operator()(const Choices& candidate) {
    CaseResult result = worker_.run({candidate});
    // A case that slips into a suppressed fault would no longer show that this one is another.
    const bool slips = (result.suppressed & ~suppressed_) != 0;
    if (slips) worker_.stop();  // A sanitizer reports each place once in a process.
    if (slips || result.findings.empty()) return std::nullopt;
    const Found& found = result.findings.front();
    bool same = found.identity == identity_;
    if (!same && found.line == "0" && identity_.starts_with(found.kind)) {
      const auto [entry, is_new] = by_addresses_.try_emplace(found.addresses);
      if (is_new)
        entry->second = fails_as(run_fresh(trial_, trial_.property, {result.choices}), identity_);
      same = entry->second;
    }
    return same ? std::optional(std::move(result.choices)) : std::nullopt;
  }

 private:
  // A smaller case should be no slower. For a hang, a short limit will do until the last check.
  static WorkerOptions options_for(const Trial& trial, const CaseResult& failure) {
    const bool timed_out = failure.findings.front().is_timeout();
    const double limit = timed_out ? trial.settings.timeout / 50 : 1 + 3 * failure.seconds;
    // A suppression may name a host function or file.
    const bool symbolize = !device::options().suppressions.empty();
    return {.silent = true, .symbolize = symbolize, .timeout = limit, .large_timeout = limit};
  }

  const Trial& trial_;
  std::string identity_;
  uint64_t suppressed_;
  Worker worker_;
  std::map<std::string, bool> by_addresses_;
};

}  // namespace

CaseResult run_fresh(const Trial& trial, const Property& property, const Source& source) {
  return Worker(property, {.silent = true,
                           .timeout = trial.settings.timeout,
                           .large_timeout = trial.settings.timeout})
      .run(source);
}

bool fails_as(const CaseResult& result, const std::string& identity) {
  return !result.findings.empty() && result.findings.front().identity == identity;
}

CaseResult shrunk(const Trial& trial, CaseResult failure) {
  const std::string identity = failure.findings.front().identity;
  const double start = now();
  const auto is_late = [&] { return interrupted() || now() - start >= trial.settings.shrink_time; };
  size_t runs = 0;
  bool finished = false;
  // Returns false if it gave no result.
  const auto reduce = [&](bool quick_samples) {
    SameFinding same_finding(trial, failure, quick_samples);
    if (quick_samples && !same_finding(failure.choices)) return false;
    const Shrunk best = shrink(failure.choices, std::ref(same_finding), is_late);
    runs += best.evaluations;
    finished = best.finished;
    if (interrupted()) return false;
    // Candidates shared a process, so the last may have failed only thanks to the others.
    CaseResult last = run_fresh(trial, trial.property, {best.choices});
    if (!fails_as(last, identity)) return false;
    failure = std::move(last);
    return true;
  };
  // Most candidates of a large case pass, and each of those costs a whole sample. A much smaller
  // sample usually has the fault too. A case that is no longer sampled is then cheap to finish.
  const bool went_quickly = failure.is_large && device::options().sample && reduce(true);
  if (!(went_quickly && failure.sampled) && !is_late()) reduce(false);
  if (interrupted()) return failure;
  warn("warpfuzz: shrank it in " + counted(runs, "run") + " and " + fixed(now() - start, 1) + " s" +
       (finished ? "\n" : "; --shrink-time allows more\n"));
  return failure;
}

}  // namespace warpfuzz::engine
