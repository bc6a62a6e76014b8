// What libFuzzer calls: runs its inputs as cases, and mutates them as cases.
//
// Mutations need the ranges of a case's draws and the operands of its comparisons, which only a run
// gives. So the first time libFuzzer picks an input, the mutator returns it unchanged, and that run
// is studied. Up to half of the cases are not mutations but the planner's.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/cases/case_file.hpp"
#include "engine/running/runner.hpp"
#include "engine/search/buffer_products.hpp"
#include "engine/search/comparison_log.hpp"
#include "engine/search/near_misses.hpp"
#include "engine/search/planner.hpp"

namespace warpfuzz::engine {

// The size for the draws that a packed case leaves out. Mutations enlarge them as time allows.
inline constexpr int kFillSize = 12;

struct FuzzOptions {
  std::vector<const Property*> properties;
  uint64_t max_cases = UINT64_MAX;  // A worker retires when the journal has counted so many.
  std::set<uint64_t> skipped;       // The hashes of inputs that must not run again.
  // If there are any, the mutator returns these in turn in place of mutations, and then retires.
  std::vector<std::string> feed;
  bool goes_by_clock = true;
  double restarted = 0;  // When the case began that ended the last worker, if one did.
};

class FuzzSession {
 public:
  FuzzSession(Journal& journal, RunnerOptions runner, FuzzOptions options, ComparisonLog& log);

  // Returns false if the input must not join the corpus.
  bool run(std::string_view input);
  // `bytes` starts with an input of `size`, and gets the result. `other` may be empty.
  size_t mutate(std::span<uint8_t> bytes, size_t size, std::string_view other, uint64_t seed);

 private:
  struct Studied {
    uint64_t hash;
    const Property* property;
    Choices choices;
    double hidden_bits;  // See Journal.
    std::vector<Comparison> comparisons;
    std::vector<Hint> hints;  // Those not tried yet, the most promising last.
  };

  // What all the cases of one property have taught.
  struct Learnt {
    Planner planner;
    BufferProducts products;
    NearMisses near_misses;
  };

  static uint64_t quick_hash(std::string_view bytes);
  const Property& decode(std::string_view input, Source& source);
  void study(uint64_t hash, const Property& property);
  double teach_planner(const Property& property, Ending ending, bool is_planned);
  size_t plan(const Property& property, std::span<uint8_t> bytes, Random& random);
  size_t cut_down(std::span<uint8_t> bytes, std::string_view input, Random& random);
  bool steer(const Studied& base, Random& random);
  bool try_a_limit(const Studied& base, Random& random);
  bool try_a_huge_buffer(const Studied& base, Random& random);
  bool try_a_new_case(const Studied& base, Random& random);
  bool try_a_near_miss(const Property& property, Random& random);
  bool try_a_hint(Studied& base);
  // Returns whether it steered the case towards an overflow.
  bool edit(Studied& base, const Studied* other, Random& random);

  Journal& journal_;
  RunnerOptions runner_options_;
  Runner* runner_ = nullptr;
  FuzzOptions options_;
  ComparisonLog& log_;

  CaseFile decoded_;
  Choices edited_;
  std::vector<Key> changes_;
  std::optional<uint64_t> hint_in_edit_;
  std::unordered_map<uint64_t, Studied> studied_;
  std::vector<uint64_t> tiny_;  // The hashes of the studied cases that are tiny.
  std::unordered_map<uint64_t, uint32_t> hint_uses_;
  uint64_t to_study_ = 0;
  std::unordered_map<const Property*, Learnt> learnt_;
  uint64_t planned_ = 0;  // The hash of the planner's case, until it runs.
  // libFuzzer mutates its last mutation a few times before it picks another input.
  uint64_t last_output_ = 0;
  uint64_t last_base_ = 0;
  double aimed_hidden_bits_ = 0;  // The hidden_bits that the last output was steered with.
  size_t fed_ = 0;
  const bool is_restart_ = options_.restarted > 0;
};

// The session that libFuzzer's callbacks use.
FuzzSession*& current_fuzz_session();

}  // namespace warpfuzz::engine
