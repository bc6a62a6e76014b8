// Chooses the blocks of a launch that run: all in order, or once that proves too dear, a sample.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>

#include "device/execution/budget.hpp"

namespace warpfuzz::device {

class Sampler {
 public:
  explicit Sampler(Launch& launch) : launch_(launch) {}

  bool has_next() const { return sampling_ ? !queue_.empty() : started_ < launch_.blocks; }
  uint64_t next();
  // After the first turn of the block that next() gave.
  void note_turn(const Block& block);

 private:
  uint64_t block_at(uint64_t position) const;
  bool is_over_budget() const;
  void add(uint64_t block, bool urgent = false);
  void choose_sample();
  void aim_at_crossings(const Block& last);

  Launch& launch_;
  uint64_t started_ = 0;
  Cost first_block_{};
  bool sampling_ = false;
  Cost spent_before_sample_{};
  std::deque<uint64_t> queue_;
  std::set<uint64_t> chosen_;
};

}  // namespace warpfuzz::device
