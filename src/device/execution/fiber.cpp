#include "device/execution/fiber.hpp"

#include <algorithm>

#include "abi/targets.hpp"

namespace warpfuzz::device {
namespace {

// Room for the deepest recursion that calls.cpp allows, and for a report on top of it.
constexpr size_t kStackBytes = 1 << 20;
constexpr int kSavedRegisters = 6;

// Saves this stack in `*from` and goes on with `to`, handing it `argument`. swapcontext would do,
// but for a system call each time and a warning from AddressSanitizer.
[[gnu::naked]] void switch_stack(void* /*argument*/, void** /*from*/, void* /*to*/) {
  asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15;"
      "mov %rsp, (%rsi); mov %rdx, %rsp;"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}

}  // namespace

void Fibers::enter(Fibers* fibers) {
  const uint32_t thread = fibers->running_;
  fibers->body_(thread);
  fibers->suspend(thread);
  __builtin_trap();
}

void Fibers::resume(uint32_t thread, bool restart, Body body) {
  if (restart) {
    stacks_.reserve_sparse(kStackBytes * abi::kMaxBlockThreads);
    stack_pointers_.resize(abi::kMaxBlockThreads);
    // As if enter() had been called from nowhere, and had saved zeroed registers.
    auto** top = reinterpret_cast<void**>(stacks_.data() + kStackBytes * (thread + 1));
    std::fill(top - 2 - kSavedRegisters, top, nullptr);
    top[-2] = reinterpret_cast<void*>(&enter);
    stack_pointers_[thread] = static_cast<void*>(top - 2 - kSavedRegisters);
  }
  body_ = body;
  running_ = thread;
  switch_stack(this, &scheduler_, stack_pointers_[thread]);
}

void Fibers::suspend(uint32_t thread) { switch_stack(this, &stack_pointers_[thread], scheduler_); }

}  // namespace warpfuzz::device
