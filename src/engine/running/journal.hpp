// The memory that a worker shares with its supervisor. Whatever kills the worker, the running case,
// its finding and the run's counts are there afterwards.
#pragma once

#include <array>
#include <atomic>
#include <bitset>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/cases/chooser.hpp"
#include "engine/running/spending.hpp"
#include "findings/finding.hpp"

namespace warpfuzz::engine {

enum class Ending : uint8_t {
  kAccepted,
  kRejected,
  kDiscarded,
  kFinding,
  kKnownFinding,  // One that this run has reported already.
  kTooLarge,      // A large case that took more time or host memory than a search can spare.
  kError,
};

struct Tally {
  std::array<uint64_t, static_cast<size_t>(Ending::kError) + 1> endings{};
  uint64_t sampled = 0;
  uint64_t not_judged = 0;
  uint64_t leaking = 0;      // Cases that left device memory allocated.
  uint64_t suppressed = 0;   // Cases that met a suppressed finding.
  uint64_t over_limit = 0;   // Those of the too large ones that drew more than a case holds.
  uint64_t unsupported = 0;  // Those of the discarded ones that --skip-unsupported ended.

  // The counts beside the endings, by their names in the results.
  static constexpr std::pair<const char*, uint64_t Tally::*> kCounts[]{
      {"sampled", &Tally::sampled},       {"not_judged", &Tally::not_judged},
      {"leaking", &Tally::leaking},       {"suppressed", &Tally::suppressed},
      {"over_limit", &Tally::over_limit}, {"unsupported", &Tally::unsupported}};

  uint64_t& operator[](Ending ending) { return endings[static_cast<size_t>(ending)]; }
  uint64_t operator[](Ending ending) const { return endings[static_cast<size_t>(ending)]; }
  uint64_t cases() const;
  // The accepted cases whose every check was made.
  uint64_t judged() const;
  bool is_blocked() const {
    return (*this)[Ending::kKnownFinding] > 10 * (*this)[Ending::kAccepted] + 10;
  }
};

inline constexpr std::string_view kTimeoutMark = " (timeout)";

// A finding as text, for the supervisor.
struct Found {
  std::string identity;
  std::string kind;
  std::string file;
  std::string line;  // "0" if the stack was not symbolised.
  std::string function;
  std::string tag;
  std::string headline;
  std::string suppression;
  std::string report;
  std::string addresses;  // Of the whole stack. Workers of one supervisor share them.
  // These three come from findings/identity.hpp.
  std::string location;
  std::string fingerprint;  // A hash.
  std::string causes;       // A hash of each, with spaces between.

  bool is_hang() const { return kind == findings::name_of(findings::FindingKind::kHang); }
  bool is_timeout() const { return identity.ends_with(kTimeoutMark); }
  bool shares_cause_with(const Found& other) const;
};
inline constexpr std::array kFoundFields{
    &Found::identity, &Found::kind,        &Found::file,        &Found::line,   &Found::function,
    &Found::tag,      &Found::headline,    &Found::suppression, &Found::report, &Found::addresses,
    &Found::location, &Found::fingerprint, &Found::causes};

Found describe_finding(const findings::Finding& finding);

// Strings, one after another. Those that do not fit are dropped.
class TextLog {
 public:
  void append(std::initializer_list<std::string_view> texts) { append(std::span(texts)); }
  void append(std::span<const std::string_view> texts);
  // Returns the strings from `offset` on, and moves it past them.
  std::vector<std::string> read(size_t& offset) const;
  std::vector<std::string> all() const;
  void clear() { size_ = 0; }

 private:
  std::atomic<size_t> size_;
  // Room for a name or a mismatch of each value of a case. Untouched pages cost nothing.
  char bytes_[64 * kMaxChoices];
};

// A row of statistics for each of the first keys seen.
template <class Row>
class KeyedRows {
 public:
  struct Entry {
    Key key;
    Row row;
  };

  // Null when the table is full.
  Row* find_or_add(Key key) {
    for (size_t i = 0; i < size_; ++i) {
      if (entries_[i].key == key) return &entries_[i].row;
    }
    if (size_ == entries_.size()) return nullptr;
    entries_[size_].key = key;
    return &entries_[size_++].row;
  }
  std::span<const Entry> entries() const { return {entries_.data(), size_}; }
  bool is_full() const { return size_ == entries_.size(); }

 private:
  size_t size_;
  std::array<Entry, 128> entries_;  // More rows than anyone reads.
};

struct FilterCounts {
  uint64_t tried;
  uint64_t passed;
};

// How often an extent had each bit length.
using Histogram = std::array<uint64_t, 65>;

// A known finding may end its worker, and the next worker must run the corpus again. This counts,
// for each draw, how often changing it has caused such a restart.
struct Restarts {
  struct Counts {
    uint64_t tried;
    uint64_t fatal;
    uint64_t last_edit;
  };
  KeyedRows<Counts> draws;
  uint64_t edits;
  uint64_t count;
  double search_started;
  double lost_seconds;

  // Whether the restarts that its changes cause take less time than those cases themselves.
  bool is_harmless(Key draw) const;
  // Whether these changes are mostly harmless, or restarts have had no more than their share.
  bool can_risk(std::span<const Key> changes) const;
  void note_edit(std::span<const Key> changes);
  void note_restart();
};

// The latest few of a great many hashes. A newer one may push any other out.
struct RecentHashes {
  std::array<uint64_t, 1 << 17> slots;

  bool contains(uint64_t hash) const { return slots[hash % slots.size()] == hash; }
  void insert(uint64_t hash) { slots[hash % slots.size()] = hash; }
};

struct Journal {
  // The running case, or the last.
  Record record;
  std::atomic<uint64_t> serial;
  std::atomic<bool> running;
  Ending ending;
  bool sampled;
  bool not_judged;      // A check met data that a sampled launch left unknown.
  uint64_t suppressed;  // A bit, chosen by a hash, for each suppressed finding that it met.
  bool is_over_limit;   // It drew more than a case holds.
  std::optional<Key> unsupported;  // The feature that it was skipped for.
  uint64_t buffer_bytes;
  uint64_t longest_buffer;  // In elements.
  uint64_t launches;
  uint64_t input_hash;  // Of libFuzzer's input.
  double case_started;  // When libFuzzer's input began to run.
  TextLog findings;     // The fields of each Found.
  TextLog mismatches;   // Four for each: kind, line, key and text.
  TextLog error;

  // The worker's whole life.
  TextLog names;
  TextLog symbols;  // Each address that was symbolised, and the answer.
  uint64_t cases_in_process;
  bool went_on_after_finding;
  std::atomic<int> outside_signal;  // The signal from outside that ended the worker, or zero.
  std::atomic<int> compiles;        // How many of its threads wait for the compiler.

  // The whole run, over many workers.
  Tally tally;
  bool loads_code;  // A case launched after a module without coverage had been loaded.
  Spending spending;
  Restarts restarts;
  RecentHashes tried_hints;  // Kept here, or each new worker would try the same hints first.
  RecentHashes slow_inputs;  // Each new worker runs the corpus again, but for these.
  KeyedRows<uint64_t> unsupported_features;
  KeyedRows<uint64_t> labels;
  KeyedRows<FilterCounts> filters;
  KeyedRows<Histogram> extents;
  std::bitset<1 << 22> reached;               // Coverage counters, under `cover`.
  std::array<uint64_t, 1 << 22> host_counts;  // The sums of the profile's counters, in a search.

  // The case that the supervisor asks for.
  Record given;
  std::optional<uint64_t> seed;
  int size;
  bool from_file;

  // A large case may be slow or need much memory without anything being wrong.
  bool is_large() const;
  // The base-2 logarithm of what the longest buffer has beyond the product of the extents. A factor
  // such as a head's size may be a constant, or another kind of draw.
  double hidden_bits() const;
};

struct Unmap {
  void operator()(Journal* journal) const;
};
// Zeroed, and shared with the processes forked later.
std::unique_ptr<Journal, Unmap> make_journal();

}  // namespace warpfuzz::engine
