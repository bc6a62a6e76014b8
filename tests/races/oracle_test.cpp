// The race detector must report a random script exactly when happens-before, worked out by brute
// force, leaves two conflicting accesses unordered.
#include <rapidcheck.h>

#include <bitset>
#include <cstdio>
#include <cstdlib>
#include <ostream>

#include "device/finding.hpp"
#include "device/options.hpp"
#include "script.hpp"

namespace device = warpfuzz::device;

std::ostream& operator<<(std::ostream& out, const Step& step) {
  constexpr const char* kNames[] = {"read", "write", "atomic", "barrier", "sync", "signal", "wait"};
  return out << "\n  " << kNames[step.kind] << " by " << +step.block << ':' << +step.thread
             << (step.shared ? " shared " : " global ") << +step.offset << '+' << +step.bytes
             << " lanes " << (step.lanes & 7);
}

namespace {

// The threads of its block that take part in a step.
__uint128_t threads_of(const Step& step) {
  if (step.kind == Step::kBarrier) return ~__uint128_t{0};
  if (step.kind != Step::kWarpSync) return __uint128_t{1} << step.thread;
  return __uint128_t{step.lanes} << step.thread / lanes_of_target() * lanes_of_target();
}

bool leads_to(const Step& a, const Step& b) {
  if (a.kind == Step::kSignal && b.kind == Step::kWait && a.offset == b.offset) return true;
  return a.block == b.block && (threads_of(a) & threads_of(b)) != 0;
}

bool conflict(const Step& a, const Step& b) {
  return a.kind <= Step::kAtomic && b.kind <= Step::kAtomic &&
         (a.kind != b.kind || a.kind == Step::kWrite) && a.shared == b.shared &&
         (!a.shared || a.block == b.block) && a.offset < b.offset + b.bytes &&
         b.offset < a.offset + a.bytes;
}

bool has_race(const std::vector<Step>& steps) {
  std::vector<std::bitset<kMaxSteps>> before(steps.size());
  for (size_t later = 0; later < steps.size(); ++later) {
    for (size_t earlier = 0; earlier < later; ++earlier) {
      if (leads_to(steps[earlier], steps[later])) (before[later] |= before[earlier]).set(earlier);
    }
    for (size_t earlier = 0; earlier < later; ++earlier) {
      if (conflict(steps[earlier], steps[later]) && !before[later][earlier]) return true;
    }
  }
  return false;
}

uint8_t below(int end) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, end)); }

// Three lanes of each warp act, so that they meet often.
Step draw_step(int kinds, int blocks, bool has_signals, int signals) {
  Step step{static_cast<Step::Kind>(below(kinds)), below(blocks)};
  // After a fence any atomic is a flag, and what that orders would depend on the schedule.
  if (step.kind == Step::kAtomic && has_signals) step.kind = Step::kWrite;
  if (step.kind == Step::kWait && signals == 0) step.kind = Step::kSignal;
  step.thread = below(3) + below(2) * lanes_of_target();
  step.shared = below(2) != 0;
  step.bytes = step.kind == Step::kAtomic ? 4 : 1 << below(4);
  step.offset = below(kMemoryBytes / step.bytes) * step.bytes;
  if (step.kind == Step::kSignal) step.offset = signals;
  if (step.kind == Step::kWait) step.offset = below(signals);
  const uint64_t all = ~uint64_t{0} >> (64 - lanes_of_target());
  step.lanes = has_independent_lanes() && below(3) != 0 ? 1 + below(7) : all;
  return step;
}

// Nearly every long script races, so steps that would are dropped, but for the last.
std::vector<Step> draw_script() {
  const int kinds = Step::kBarrier + 1 + (has_independent_lanes() ? below(4) : below(2));
  const int blocks = 1 + below(kBlocks);
  std::vector<Step> steps;
  int signals = 0;
  for (int tries = below(kMaxSteps - 1); tries > 0; --tries) {
    steps.push_back(draw_step(kinds, blocks, kinds > Step::kSignal, signals));
    signals += steps.back().kind == Step::kSignal ? 1 : 0;
    if (has_race(steps)) steps.pop_back();
  }
  steps.push_back(draw_step(Step::kAtomic + 1, blocks, kinds > Step::kSignal, signals));
  return steps;
}

}  // namespace

int main() {
  int races = 0;
  int others = 0;
  device::options().keep_going = true;
  device::options().symbolize = false;
  device::FindingHooks hooks;
  hooks.annotate = [&](device::Finding& finding) {
    ++(device::name_of(finding.kind).ends_with("-race") ? races : others);
  };
  hooks.publish = [](const device::Finding&, const std::string&) {};
  device::set_finding_hooks(hooks);

  int verdicts[2] = {};
  const bool holds = rc::check([&] {
    const std::vector<Step> steps = *rc::gen::exec(draw_script);
    device::options().schedule = below(4);
    races = others = 0;
    run_script(steps);
    RC_ASSERT(others == 0);
    RC_ASSERT((races > 0) == has_race(steps));
    ++verdicts[races > 0 ? 1 : 0];
  });
  std::printf("%d clean scripts and %d with a race\n", verdicts[0], verdicts[1]);
  std::fflush(stdout);
  // An ordinary exit would count the findings as a failure.
  std::_Exit(holds && verdicts[0] > 100 && verdicts[1] > 100 ? 0 : 1);
}
