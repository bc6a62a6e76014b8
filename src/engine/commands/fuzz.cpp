// `fuzz`: keeps libFuzzer running past findings, and keeps what it learns as case files.
#include <cmath>

#include "engine/commands/jobs.hpp"
#include "engine/commands/libfuzzer_run.hpp"
#include "engine/commands/reached_lines.hpp"
#include "engine/commands/status_line.hpp"
#include "support/error.hpp"

namespace warpfuzz::engine {
namespace {

// The most work that a kill can lose.
constexpr double kSaveSeconds = 5;

const double program_started = work_time();

class Campaign {
 public:
  explicit Campaign(Trial& trial)
      : trial_(trial),
        worker_(trial, trial.search_options()),
        reached_(trial, worker_),
        recorder_(trial.property, trial.search_options()),
        libfuzzer_(trial),
        status_(trial.settings) {
    recorder_.options().silent = true;
  }

  void run(double seconds) {
    trial_.corpus_deadline = trial_.started + seconds;
    for (const std::string& path : corpus_paths(trial_)) imported_.insert(path);
    for (const StoredCase& stored : replay_stored_cases(trial_, worker_)) {
      note_length(stored.choices);
      libfuzzer_.add_seed(stored.choices);
    }
    if (imported_.empty()) libfuzzer_.add_first_input();
    FuzzOptions options{{&trial_.property}};
    options.goes_by_clock = std::isfinite(seconds);
    const Tally& tally = worker_.journal().tally;
    if (trial_.settings.cases) options.max_cases = tally.cases() + *trial_.settings.cases;
    // However long the corpus took, some of the time is for new cases.
    const double deadline = std::max(trial_.started + seconds, work_time() + seconds / 2);
    // The deadline moves back by the time spent on shrinking, up to `seconds`, and by the wait that
    // showed a hang. Otherwise a few large findings could leave no time for the search.
    const auto is_over = [&] {
      return work_time() >= deadline + std::min(shrinking_seconds_, seconds) + hang_seconds_ ||
             trial_.should_stop();
    };
    double saved = worker_.journal().restarts.search_started = work_time();
    while (!is_over() && tally.cases() < options.max_cases) {
      const uint64_t before = worker_.journal().serial;
      const CaseResult last = libfuzzer_.run(worker_, options, [&] {
        if (status_.is_due()) show_status();
        if (work_time() > saved + kSaveSeconds) exchange_with_corpus(), saved = work_time();
        return is_over();
      });
      status_.clear();
      if (last.ending > Ending::kRejected) options.skipped.insert(worker_.journal().input_hash);
      settle(last, worker_.journal().serial == before && !is_over());
      options.restarted = 0;
      const bool crashed =
          last.ending == Ending::kDiscarded && (last.suppressed != 0 || !last.unsupported.empty());
      if (last.ending != Ending::kKnownFinding && !crashed) continue;
      worker_.journal().restarts.note_restart();
      options.restarted = worker_.journal().case_started;
    }
    exchange_with_corpus();
    if (has_long_cases_) {
      warn_once(trial_.settings,
                "warning: " + trial_.property.name +
                    " has cases of over 16,000 values; the later ones are random, not guided\n");
    }
    if (worker_.journal().loads_code && trial_.drivers.run_libfuzzer != nullptr) {
      warn_once(trial_.settings,
                "warning: no coverage guided the search through the device code that " +
                    trial_.property.name +
                    " loads as it runs; build that with --device-coverage\n");
    }
    if (trial_.settings.jobs > 1) share_progress(trial_.settings, trial_.property.name, progress());
  }

 private:
  Progress progress() { return {worker_.journal().tally.cases(), trial_.result.findings.size()}; }

  void note_length(ChoiceSpan choices) { has_long_cases_ |= !fits_an_input(choices); }

  // With several jobs, the first speaks for all, and of all the properties so far.
  void show_status() {
    const Settings& settings = trial_.settings;
    const bool is_alone = settings.jobs == 1;
    const Progress sum =
        is_alone ? progress() : share_progress(settings, trial_.property.name, progress());
    const double seconds = work_time() - (is_alone ? trial_.started : program_started);
    if (settings.job != 0) return;
    edges_ = std::max(edges_, libfuzzer_.edges());
    status_.show((is_alone ? trial_.property.name : counted(settings.jobs, "job")) + ": " +
                 fixed(seconds, 0) + " s, " + counted(sum.cases, "case") + " (" +
                 fixed(static_cast<double>(sum.cases) / seconds, 0) + "/s), " +
                 (is_alone && edges_ > 0 ? counted(edges_, "edge") + ", " : "") +
                 counted(sum.findings, "finding"));
  }

  void settle(const CaseResult& last, bool ran_nothing) {
    if (ran_nothing)
      throw UsageError("libFuzzer stopped before its first case:\n" +
                       indented(libfuzzer_.log_tail(), "  "));
    require_no_error(last);
    if (last.ending == Ending::kFinding) settle_finding(last);
    if (last.ending == Ending::kTooLarge)
      worker_.journal().spending.add(extent_bits(last.choices), last.seconds);
  }

  // Faults lie close together, so the search goes on from the shrunk case too.
  void settle_finding(const CaseResult& failure) {
    const size_t before = trial_.result.findings.size();
    const double start = work_time();
    triage(trial_, failure);
    shrinking_seconds_ += work_time() - start;
    recorder_.stop();  // Its next process will know of the new finding.
    if (trial_.result.findings.size() == before || trial_.should_stop()) return;
    const FindingResult& finding = trial_.result.findings.back();
    if (finding.found.is_hang())
      hang_seconds_ = std::max(hang_seconds_, start - worker_.journal().case_started);
    if (finding.found.is_hang() ||
        finding.found.kind == findings::name_of(findings::FindingKind::kHostCrash)) {
      return;
    }
    libfuzzer_.add_seed(recorder_.run(source_of(parse_case(finding.case_text, {}))).choices);
  }

  // An input leaves draws to chance, so it is run once more to get the whole case. Cases that other
  // jobs have added come the other way.
  void exchange_with_corpus() {
    for (const std::string& path : corpus_paths(trial_)) {
      if (!imported_.insert(path).second) continue;
      try {
        const CaseResult result = recorder_.run(source_of(read_case(path)));
        if (result.ending <= Ending::kDiscarded) libfuzzer_.add_seed(result.choices);
      } catch (const UsageError&) {
        continue;  // The next run reports it.
      }
    }
    // The first input is there before it has run, second to libFuzzer's empty one. If it hangs, it
    // must not do so here as well, where neither progress nor --time is watched.
    const Tally& tally = worker_.journal().tally;
    if (tally.cases() < 2 || tally[Ending::kAccepted] + tally[Ending::kRejected] == 0) return;
    for (const std::string& input : libfuzzer_.take_new_inputs()) {
      CaseFile file;
      if (!unpack_case(input, file)) continue;
      const CaseResult result = recorder_.run(source_of(file));
      if (result.ending > Ending::kRejected) continue;
      note_length(result.choices);
      if (const auto path = add_to_corpus(trial_, result.choices)) {
        imported_.insert(*path);
        ++trial_.result.corpus_added;
      }
    }
  }

  Trial& trial_;
  CountedWorker worker_;
  ReachedLines reached_;
  Worker recorder_;  // Runs an input outside libFuzzer, to record the whole of its case.
  LibFuzzerRun libfuzzer_;
  StatusLine status_;
  std::set<std::string> imported_;
  double shrinking_seconds_ = 0;
  double hang_seconds_ = 0;
  bool has_long_cases_ = false;
  uint64_t edges_ = 0;  // libFuzzer has no count while it runs its corpus.
};

}  // namespace

void fuzz(Trial& trial, double seconds) { Campaign(trial).run(seconds); }

}  // namespace warpfuzz::engine
