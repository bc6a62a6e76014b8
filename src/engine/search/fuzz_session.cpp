// Runs libFuzzer's inputs as cases, and studies those that it will mutate.
#include "engine/search/fuzz_session.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <utility>

#include "engine/running/work_time.hpp"
#include "support/error.hpp"
#include "support/libfuzzer.hpp"
#include "support/order.hpp"
#include "support/text.hpp"

namespace warpfuzz::engine {
namespace {

// These bound the memory of a long campaign. What is forgotten is studied again.
constexpr size_t kMaxStudied = 4096;
constexpr size_t kMaxHintUses = 1 << 18;
constexpr size_t kMaxHints = 256;
constexpr size_t kMaxComparisons = 256;
// A case is tiny if the product of its extents has no more bits than this.
constexpr double kTinyBits = 5;

// A tag names a class of inputs, which need have no code of its own. The corpus keeps a tiny case
// and another of each class and ending, as the next fault is often a step or two from one of those.
void count_as_coverage(Key tag, Ending ending, double extent_bits) {
  static std::array<uint8_t, 1 << 11> counters{};
  [[maybe_unused]] static const bool registered = (register_counters(counters), true);
  const uint64_t outcome = 2 * static_cast<uint64_t>(ending) + (extent_bits <= kTinyBits ? 1 : 0);
  counters[mix(mix(tag) + outcome) % counters.size()] = 1;
}

}  // namespace

FuzzSession*& current_fuzz_session() {
  static FuzzSession* session = nullptr;
  return session;
}

FuzzSession::FuzzSession(Journal& journal, RunnerOptions runner, FuzzOptions options,
                         ComparisonLog& log)
    : journal_(journal),
      runner_options_(std::move(runner)),
      options_(std::move(options)),
      log_(log) {
  log_.in_use = true;
}

// Called several times for each case, where hash_of would be a tenth of the time.
uint64_t FuzzSession::quick_hash(std::string_view bytes) {
  uint64_t hash = bytes.size();
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    hash = (hash ^ word) * kGoldenGamma;
    hash ^= hash >> 32;
  }
  return mix(hash ^ hash_of(bytes));
}

// Bytes that are no case of these properties are the seed of a random one.
const Property& FuzzSession::decode(std::string_view input, Source& source) {
  bool is_case = unpack_case(input, decoded_);
  if (!is_case && input.size() <= kMaxCaseBytes &&
      input.find("version") != std::string_view::npos) {
    try {
      decoded_ = parse_case(input, {});
      is_case = true;
    } catch (const UsageError&) {
      is_case = false;
    }
  }
  const auto& all = options_.properties;
  const auto named = std::ranges::find(all, decoded_.property_key, &Property::key);
  if (is_case && (named != all.end() || !decoded_.property_key)) {
    source = {decoded_.choices, decoded_.seed, kFillSize};
    return named != all.end() ? **named : *all.front();
  }
  const uint64_t hash = hash_of(input);
  source = {{}, input.empty() ? std::nullopt : std::optional(hash), kFillSize};
  return *all[hash % all.size()];
}

bool FuzzSession::run(std::string_view input) {
  // Not before now, as libFuzzer installs its own signal handlers when it starts.
  if (runner_ == nullptr) runner_ = &Runner::create(journal_, runner_options_);
  if (journal_.tally.cases() >= options_.max_cases) runner_->retire();
  // libFuzzer starts with inputs of its own, whose coverage would make fed cases look needless.
  if (!options_.feed.empty() && fed_ == 0) return false;
  const uint64_t hash = quick_hash(input);
  if (options_.skipped.contains(hash)) return false;
  if (hash != to_study_ && journal_.slow_inputs.contains(hash)) {
    // A counter of its own keeps it in a new worker's corpus, and it runs when it is picked.
    count_as_coverage(static_cast<Key>(hash), Ending::kTooLarge, 0);
    return true;
  }
  journal_.input_hash = hash;
  Source source;
  const Property& property = decode(input, source);
  if (hash == to_study_) {
    log_.size = 0;
    log_.counts.fill(0);
    log_.recording = true;
  }
  const bool is_planned = hash == std::exchange(planned_, 0);
  const bool is_traced = is_planned || log_.recording;
  if (is_traced) current_gpu().start_tracing();
  const double start = journal_.case_started = work_time();
  const Ending ending = runner_->run(property, source);
  const double cost = is_traced ? teach_planner(property, ending, is_planned) : 0;
  Learnt& learnt = learnt_[&property];
  learnt.products.learn(journal_.record.span(), runner_->buffer_lengths());
  const double bits =
      extent_bits(journal_.record.span()) + (hash == last_output_ ? aimed_hidden_bits_ : 0);
  const double seconds = options_.goes_by_clock ? work_time() - start
                         : is_planned           ? cost * Spending::usual_seconds(0)
                                                : Spending::usual_seconds(bits);
  if (is_planned) {
    journal_.spending.planned_seconds += seconds;
  } else {
    journal_.spending.add(bits, seconds);
  }
  const bool is_slow = options_.goes_by_clock && journal_.spending.is_slow(seconds);
  if (is_slow) journal_.slow_inputs.insert(hash);
  for (const Key tag : runner_->tags()) {
    count_as_coverage(tag, ending, bits);
    learnt.near_misses.learn(tag, ending, journal_.record.span());
  }
  // A slow case does without its comparisons, which would take another run.
  if (is_slow && !log_.recording) log_.size = 0, study(hash, property);
  if (std::exchange(log_.recording, false)) {
    study(hash, property);
    if (is_restart_) journal_.restarts.lost_seconds += work_time() - start;
  }
  if (!runner_->is_worker()) return ending <= Ending::kDiscarded;
  std::fflush(stdout);
  if (ending == Ending::kFinding) runner_->retire();
  // libFuzzer would come back to a case that crashes, for the code that it reaches on its way.
  if (ending == Ending::kDiscarded && journal_.suppressed != 0) return false;
  // The way to another finding may lead through a known one.
  return ending <= Ending::kDiscarded || ending == Ending::kKnownFinding;
}

// Returns what the case cost.
double FuzzSession::teach_planner(const Property& property, Ending ending, bool is_planned) {
  const ChoiceSpan choices = journal_.record.span();
  const bool is_accepted = ending == Ending::kAccepted || ending == Ending::kKnownFinding;
  // The extents of a ragged batch add up, and do not multiply.
  double size = std::exp2(std::min(extent_bits(choices), 64.0));
  if (is_accepted && journal_.buffer_bytes > 0)
    size = std::min(size, static_cast<double>(journal_.buffer_bytes));
  learnt_[&property].planner.learn(choices, current_gpu().stop_tracing(), size, is_accepted,
                                   is_planned);
  return cost_of(is_accepted ? size : 1);
}

void FuzzSession::study(uint64_t hash, const Property& property) {
  to_study_ = 0;
  if (studied_.size() == kMaxStudied) studied_.clear(), tiny_.clear();
  if (hint_uses_.size() > kMaxHintUses) hint_uses_.clear();
  const ChoiceSpan choices = journal_.record.span();
  const std::span comparisons(log_.entries.data(), log_.size);
  Studied& studied =
      studied_[hash] = {hash, &property, {choices.begin(), choices.end()}, journal_.hidden_bits()};
  if (extent_bits(choices) <= kTinyBits) tiny_.push_back(hash);

  // A hint that many inputs share has been tried with them. The new ones lie behind the branch that
  // this input was the first to take.
  std::vector<std::pair<uint32_t, Hint>> ranked;
  std::set<std::pair<uint32_t, uint64_t>> seen;
  for (const Hint& hint : hints_for(choices, comparisons)) {
    if (!seen.insert({hint.index, hint.value}).second) continue;
    const uint64_t name = uint64_t{choices[hint.index].key} << 32 | hint.index;
    ranked.emplace_back(hint_uses_[mix(mix(name) + hint.value)]++, hint);
  }
  sort_stably(ranked, [](const auto& a, const auto& b) { return a.first < b.first; });
  for (size_t i = std::min(ranked.size(), kMaxHints); i-- > 0;)
    studied.hints.push_back(ranked[i].second);

  Random random(hash);
  for (const Comparison& comparison : comparisons) {
    if (random.below(comparisons.size()) < kMaxComparisons)
      studied.comparisons.push_back(comparison);
  }
}

}  // namespace warpfuzz::engine
