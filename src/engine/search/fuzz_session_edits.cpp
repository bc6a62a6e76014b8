// The session's choice of the next case: which input to start from, and which edit to make.
#include <algorithm>
#include <utility>

#include "engine/running/work_time.hpp"
#include "engine/search/fuzz_session.hpp"
#include "support/text.hpp"

namespace warpfuzz::engine {
namespace {

// Within so many cases, the few likeliest large ones are tried without waiting for chance.
constexpr uint64_t kFirstCases = 2000;

// What Restarts counts in place of draws, for cases that are no edit of another.
constexpr Key kNewCase = 0;
constexpr Key kPlannedCase = 1;
constexpr Key kPartlyNewCase = 2;

// What Restarts counts a choice of this draw under. A list's length counts apart from its elements.
Key key_for_restarts(Key draw, const Choice& choice) {
  return draw + (choice.kind == Kind::kList ? 1 : 0);
}

// The draws that an edit changed, as far as the two cases can be compared.
void name_changes(ChoiceSpan before, ChoiceSpan after, std::vector<Key>& changes) {
  changes.clear();
  Key named = 0;
  for (size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    if (before[i].key != after[i].key) break;
    if (after[i].key != key_of("")) named = after[i].key;
    if (before[i].value != after[i].value) changes.push_back(key_for_restarts(named, after[i]));
  }
}

std::string_view text_of(std::span<const uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

// For -minimize_crash, which wants something shorter than an input that never ran to its end.
size_t FuzzSession::cut_down(std::span<uint8_t> bytes, std::string_view input, Random& random) {
  Source source;
  const Property& property = decode(input, source);
  // It would take a shorter crash of any other property for the same one.
  if (input.size() > bytes.size()) options_.properties = {&property};
  edited_.assign(source.given.begin(), source.given.end());
  if (!edited_.empty()) {
    const size_t index = random.below(edited_.size());
    for (size_t parent = index; parent-- > 0;) {
      if (edited_[parent].depth >= edited_[index].depth) continue;
      if (edited_[parent].kind == Kind::kList) --edited_[parent].value;
      break;
    }
    edited_.erase(edited_.begin() + index, edited_.begin() + end_of(edited_, index));
  }
  return pack_case(property.key, random.next(), edited_, bytes);
}

// Where every case is slow, as when each shape is compiled, a fixed rate would leave the time for
// huge ones unused.
bool FuzzSession::steer(const Studied& base, Random& random) {
  if (!random.one_in(journal_.spending.neglects_huge_cases() ? 3 : 32)) return false;
  const auto aim_at = [&](const Product& product) {
    if (!steer_to_overflow(edited_, random, product)) return false;
    aimed_hidden_bits_ = product.hidden_bits;
    return true;
  };
  // Some turns are left for the products that no buffer shows, as in a carved one.
  if (!random.one_in(3)) {
    const std::vector<Product> products = learnt_[base.property].products.all();
    for (size_t tries = 0; tries < 2 * products.size(); ++tries) {
      if (aim_at(random.pick(products))) return true;
    }
  }
  // In a small case, a table of fixed size looks like a factor too.
  return aim_at({.hidden_bits = random.one_in(2) ? base.hidden_bits : 0});
}

// Where cases are slow, a run has only a few huge ones, so the first are the likeliest to fail.
bool FuzzSession::try_a_huge_buffer(const Studied& base, Random& random) {
  constexpr uint64_t kTurns = 6;
  constexpr double kHugeBits = 31;
  Spending& spending = journal_.spending;
  if (journal_.serial > kFirstCases || spending.huge_buffers == kTurns ||
      !spending.can_afford(kHugeBits))
    return false;
  const std::vector<Product> products = learnt_[base.property].products.all();
  edited_ = base.choices;
  for (size_t i = 0; i < products.size(); ++i) {
    const Product& product = products[(spending.huge_buffers + i) % products.size()];
    if (!steer_past_int(edited_, random, product)) continue;
    ++spending.huge_buffers;
    aimed_hidden_bits_ = product.hidden_bits;
    changes_.clear();
    return true;
  }
  edited_.clear();
  return false;
}

// Where cases are slow, chance would take minutes to get to these few.
bool FuzzSession::try_a_limit(const Studied& base, Random& random) {
  Spending& spending = journal_.spending;
  if (journal_.serial > kFirstCases || !random.one_in(4) || !spending.is_mostly_small())
    return false;
  Choices stretched = base.choices;
  if (!stretch_in_turn(stretched, spending.stretches)) return false;
  ++spending.stretches;
  edited_ = std::move(stretched);
  changes_.clear();
  return true;
}

// A new case now and then gets out of a corpus that has gone stale. Where too many of them end the
// worker, it keeps those of the base's draws that are to blame.
bool FuzzSession::try_a_new_case(const Studied& base, Random& random) {
  const Restarts& restarts = journal_.restarts;
  if (!random.one_in(8)) return false;
  changes_.assign(1, kNewCase);
  if (restarts.can_risk(changes_)) return true;
  changes_.assign(1, kPartlyNewCase);
  if (!restarts.can_risk(changes_)) return false;
  const auto is_to_blame = [&](const Choice& choice) {
    return !restarts.is_harmless(key_for_restarts(choice.key, choice));
  };
  for (size_t i = 0; i < base.choices.size(); i = end_of(base.choices, i)) {
    const ChoiceSpan draw = subtree_at(base.choices, i);
    if (std::ranges::any_of(draw, is_to_blame))
      edited_.insert(edited_.end(), draw.begin(), draw.end());
  }
  return !edited_.empty();
}

bool FuzzSession::try_a_near_miss(const Property& property, Random& random) {
  const Choices* const base = learnt_[&property].near_misses.pick(random);
  if (base == nullptr || !random.one_in(3)) return false;
  edited_ = *base;
  engine::mutate(edited_, {}, random);
  name_changes(*base, edited_, changes_);
  if (!journal_.spending.can_afford(extent_bits(edited_)) || !journal_.restarts.can_risk(changes_))
    edited_.clear();
  return !edited_.empty();
}

bool FuzzSession::try_a_hint(Studied& base) {
  while (!base.hints.empty()) {
    const Hint hint = base.hints.back();
    base.hints.pop_back();
    const uint64_t name = mix(mix(base.hash + hint.index) + hint.value);
    if (journal_.tried_hints.contains(name)) continue;
    hint_in_edit_ = name;
    edited_[hint.index].value = hint.value;
    return true;
  }
  return false;
}

bool FuzzSession::edit(Studied& base, const Studied* other, Random& random) {
  edited_ = base.choices;
  aimed_hidden_bits_ = 0;
  hint_in_edit_.reset();
  if (steer(base, random)) return true;
  if (random.one_in(24) && stretch_one_extent(edited_, random)) return false;
  if (other != nullptr && other != &base && other->property == base.property) {
    cross_over(edited_, other->choices, random);
  } else if (base.hints.empty() || random.one_in(4) || !try_a_hint(base)) {
    engine::mutate(edited_, base.comparisons, random);
  }
  return false;
}

// Returns the size of a planned case, or zero if it is mutation's turn.
size_t FuzzSession::plan(const Property& property, std::span<uint8_t> bytes, Random& random) {
  Planner& planner = learnt_[&property].planner;
  Spending& spending = journal_.spending;
  // Where the planner is of no use, faults come so much later.
  const double share = planner.is_fruitful() ? 0.45 : 0.1;
  if (!spending.can_afford_a_plan(share) || 2 * spending.planned_cases > journal_.serial) return 0;
  const double start = work_time();
  // No case may cost more than a small part of all before it.
  const double max_cost = 2 + static_cast<double>(journal_.serial) / 16;
  const std::optional<uint64_t> seed = planner.plan(edited_, max_cost, random);
  if (options_.goes_by_clock) spending.planned_seconds += work_time() - start;
  if (!seed) return 0;
  // The planner of a new worker starts afresh, and would make the same fatal move again.
  name_changes(planner.base(), edited_, changes_);
  if (changes_.empty()) changes_.push_back(kPlannedCase);
  if (!journal_.restarts.can_risk(changes_)) return 0;
  journal_.restarts.note_edit(changes_);
  ++spending.planned_cases;
  aimed_hidden_bits_ = 0;
  const size_t size = pack_case(property.key, *seed, edited_, bytes);
  planned_ = last_output_ = quick_hash(text_of(bytes.first(size)));
  return size;
}

size_t FuzzSession::mutate(std::span<uint8_t> bytes, size_t size, std::string_view other,
                           uint64_t seed) {
  if (!options_.feed.empty()) {
    if (fed_ == options_.feed.size()) runner_->retire();
    const std::string& next = options_.feed[fed_++];
    return next.copy(reinterpret_cast<char*>(bytes.data()), bytes.size());
  }
  // libFuzzer first mutates when it has run the corpus.
  if (const double started = std::exchange(options_.restarted, 0); started > 0) {
    journal_.restarts.lost_seconds += work_time() - started;
  }
  Random random(seed ^ journal_.serial << 32);
  const std::string_view input = text_of({bytes.data(), size});
  if (size > bytes.size() || journal_.serial == 0) return cut_down(bytes, input, random);

  const uint64_t hash = quick_hash(input);
  auto base = studied_.find(hash);
  if (base == studied_.end() && hash == last_output_) base = studied_.find(last_base_);
  if (base == studied_.end() && size > 0 && !options_.skipped.contains(hash)) {
    to_study_ = hash;
    return size;
  }
  if (base != studied_.end()) {
    last_base_ = base->first;
    if (const size_t planned = plan(*base->second.property, bytes, random)) return planned;
  }
  // Where size costs nothing, as in a validator, the corpus fills with huge cases.
  if (hash != last_output_ && !tiny_.empty() && random.one_in(3))
    base = studied_.find(random.pick(tiny_));
  Restarts& restarts = journal_.restarts;
  const Property* property = base != studied_.end() ? base->second.property : nullptr;
  edited_.clear();
  aimed_hidden_bits_ = 0;
  if (property != nullptr && !try_a_new_case(base->second, random) &&
      !try_a_limit(base->second, random) && !try_a_huge_buffer(base->second, random) &&
      !try_a_near_miss(*property, random)) {
    last_base_ = base->first;
    const auto partner = other.empty() ? studied_.end() : studied_.find(quick_hash(other));
    constexpr int kTries = 8;
    for (int tries = 0; tries < kTries && edited_.empty(); ++tries) {
      const bool is_steered =
          edit(base->second, tries == 0 && partner != studied_.end() ? &partner->second : nullptr,
               random);
      if (restarts.lost_seconds > 0) name_changes(base->second.choices, edited_, changes_);
      const double bits = extent_bits(edited_) + aimed_hidden_bits_;
      // One huge case in the corpus has so many neighbours that they would take that whole share,
      // and leave none for the sizes at which an index overflows.
      constexpr uint64_t kHugeKeptOneIn = 16;
      if (!journal_.spending.can_afford(bits) ||
          (!is_steered && journal_.spending.is_huge_and_dear(bits) &&
           !random.one_in(kHugeKeptOneIn)) ||
          !restarts.can_risk(changes_)) {
        edited_.clear();
      } else if (hint_in_edit_) {
        journal_.tried_hints.insert(*hint_in_edit_);
      }
    }
  }
  if (edited_.empty()) {
    property = random.pick(options_.properties);
    aimed_hidden_bits_ = 0;
    changes_.assign(1, kNewCase);
  }
  restarts.note_edit(changes_);
  size = pack_case(property->key, random.next(), edited_, bytes);
  last_output_ = quick_hash(text_of(bytes.first(size)));
  return size;
}

}  // namespace warpfuzz::engine
