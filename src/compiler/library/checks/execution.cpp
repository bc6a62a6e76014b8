// The small steps of instrumented code other than accesses: sinks, budgets and exchanges.
#include <cstdint>

#include "abi/block.hpp"

using namespace warpfuzz::abi;

namespace {

[[gnu::noinline, gnu::cold, clang::preserve_most]] void unwritten_use(Block* block, uint32_t thread,
                                                                      uint32_t site, Taint taint,
                                                                      Use use) {
  __wf_unwritten_use(block, thread, site, taint, use);
}

[[gnu::noinline, gnu::cold, clang::preserve_most]] void trace(uint8_t* left, uint64_t a, uint64_t b,
                                                              uint32_t bytes, bool a_is_constant) {
  --*left;
  __wf_trace_comparison(left, a, b, bytes, a_is_constant);
}

}  // namespace

extern "C" {

void __wf_check_written(Block* block, uint32_t thread, uint32_t site, Taint taint, Use use) {
  if (__builtin_expect(is_tainted(taint), 0)) unwritten_use(block, thread, site, taint, use);
}

void __wf_count_step(Block* block, uint32_t thread, uint32_t site) {
  if (__builtin_expect(--block->steps < 0, 0)) {
    __wf_out_of_steps(block, thread, site);
    __builtin_unreachable();
  }
}

// A flag, not a count: hundreds of threads would wrap a count around to zero.
void __wf_note_block(uint8_t* counter) { *counter = 1; }

void __wf_note_comparison(uint8_t* left, uint64_t a, uint64_t b, uint32_t bytes,
                          uint32_t a_is_constant) {
  if (__builtin_expect(*left != 0, 0)) trace(left, a, b, bytes, a_is_constant != 0);
}

void __wf_offer(Block* block, uint32_t thread, uint64_t value, Taint taint) {
  block->offered[thread] = value;
  block->offered_taint[thread] = taint;
}

void __wf_offer_barrier(Block* block, uint32_t thread, uint32_t id, uint32_t threads,
                        uint32_t waits) {
  block->offered[thread] =
      __builtin_bit_cast(uint64_t, NamedBarrier{static_cast<uint16_t>(id % kNamedBarriers),
                                                static_cast<uint16_t>(threads), waits});
}

void __wf_offer_mask(Block* block, uint32_t thread, uint32_t mask) {
  block->offered_mask[thread] = mask;
}

Loaded __wf_receive(Block* block, uint32_t thread, uint32_t lane, uint32_t lanes) {
  const uint32_t source = (thread & ~(lanes - 1)) | (lane & (lanes - 1));
  return {block->received[source], block->received_taint[source]};
}
}
