#include "device/vector/control.hpp"

#include <span>

#include "device/vector/operations.hpp"

namespace warpfuzz::device {

WARPFUZZ_BEGIN_AVX2

namespace {

// Roughly, in cycles: what an operation costs here, and what it and a stop cost each thread in
// scalar code. A block that has lost its credit has too few active threads for vector code.
constexpr int64_t kOperationCost = 20;
constexpr int64_t kGroupCost = 10;
constexpr int64_t kScalarOperationCost = 2;
constexpr int64_t kScalarStopCost = 8;
constexpr int64_t kFirstCredit = 30000;

class Control {
 public:
  Control(Trial& trial, Block& block)
      : trial_(trial), block_(block), registers_(trial.registers), active_(trial.active) {}

  bool run() {
    const Operation* const operations = trial_.code.operations.items;
    const Operation* next = operations + (trial_.block == nullptr ? 0 : trial_.code.start);
    if (!begin()) return false;
    const Compute compute = choose_compute();
    for (const Operation* counted = operations + trial_.code.start;; ++next) {
      if (next->form.code <= abi::kLastArithmetic) next = compute(registers_, active_, next);
      if (next->form.code != abi::Code::kJump) {
        if (execute(*next)) continue;
        return false;
      }
      credit_ += (next + 1 - counted) * (kScalarOperationCost * threads_ - kOperationCost -
                                         kGroupCost * std::popcount(active_.groups));
      if (credit_ < 0) return false;
      next = jump(*next);
      if (next == nullptr) return trial_.live.groups == 0;
      counted = next--;
    }
  }

 private:
  bool begin() {
    if (trial_.block == nullptr) {
      trial_.shared.reserve(block_.shared.size());
      for (const auto& object : block_.shared) trial_.shared.emplace_back(*object, trial_.times);
    }
    trial_.block = &block_;
    trial_.device.begin_block(block_);
    const uint32_t threads = trial_.launch.threads;
    Words all = blend<uint32_t>(first_lanes(threads / kGroupThreads), Words(kWholeGroup), Words(0));
    if (threads % kGroupThreads != 0)
      all[threads / kGroupThreads] = first_lanes(threads % kGroupThreads);
    active_.assign(all);
    trial_.live = active_;
    threads_ = threads;
    trial_.waiting.clear();
    trial_.yields = 0;
    trial_.offers.tainted = {};
    trial_.updates.begin_interval(block_);
    if (!trial_.times.advance()) return false;
    trial_.times.block_start = trial_.times.interval_start = trial_.times.now;
    block_.steps -= threads_;
    return true;
  }

  // A block whose steps call for anything but more of them is left to scalar code.
  bool take_steps(int64_t each = 1) {
    if ((block_.steps -= each * threads_) >= 0) return true;
    if (block_.steps_taken() > block_.gpu.options.step_budget) return false;
    BlockSample sample{block_.sample.memory_before};
    if (!trial_.launch.sample.review(sample, block_.steps_taken()) ||
        sample.skipping != Skipping::kNone) {
      return false;
    }
    block_.renew_steps();
    return true;
  }

  // Whether the operation's condition is the same for all threads, and is `wanted`.
  bool is_always(const Operation& operation, bool wanted) const {
    const Line condition = registers_.line(operation.in[0]);
    const bool is_negated = (operation.form.flags & abi::Form::kNegated) != 0;
    return condition.varies == kUniform &&
           (fetch<uint32_t>(condition.firsts) != 0) == (wanted != is_negated);
  }

  // The active threads for which the operation's condition holds.
  Words holding(const Operation& operation) const {
    const Register condition = registers_[operation.in[0]];
    const uint32_t flip = (operation.form.flags & abi::Form::kNegated) != 0 ? kWholeGroup : 0;
    // The words of groups that the block lacks are other values of the register, and are masked.
    const Words bits =
        condition.varies == kByThread ? fetch<Words>(condition.at) : Words(condition.bits(0));
    return (bits ^ flip) & active_.all();
  }

  // Gives a phi its value for `threads`, and keeps that of the `others` that wait for it already.
  template <class V, class Blend>
  void move(const Operation& operation, const ThreadSet& threads, const ThreadSet* others,
            Blend blend) {
    if (others == nullptr) return registers_.copy<V>(operation.to, operation.in[0], threads.groups);
    const Register from = registers_[operation.in[0]];
    const Register old = registers_[operation.to];
    if (std::max(from.varies, old.varies) == kUniform &&
        std::memcmp(from.at, old.at, sizeof(V)) == 0)
      return;
    const uint32_t groups = threads.groups | (old.varies != kByThread ? others->groups : 0);
    std::byte* to = registers_.define(operation.to, kByThread).at;
    for (const uint64_t group : Lanes(groups)) {
      put(to + group * sizeof(V),
          blend(threads.lanes[group], fetch<V>(from.of_group(group, sizeof(V))),
                fetch<V>(old.of_group(group, sizeof(V)))));
    }
  }

  void take_on_the_way(const Operation& jump, const ThreadSet& threads, const ThreadSet* others) {
    for (const Operation& operation : std::span(&jump + 1, jump.number >> 32)) {
      if (operation.form.code == abi::Code::kCover) {
        cover(operation);
      } else if (operation.form.width == abi::Width::k32) {
        move<Words>(operation, threads, others, [](uint32_t lanes, const Words& a, const Words& b) {
          return blend<uint32_t>(lanes, a, b);
        });
      } else if (operation.form.width == abi::Width::k64) {
        move<Longs>(operation, threads, others, [](uint32_t lanes, const Longs& a, const Longs& b) {
          return blend<uint64_t>(lanes, a, b);
        });
      } else {
        move<uint32_t>(operation, threads, others, [](uint32_t lanes, uint32_t a, uint32_t b) {
          return (lanes & a) | (~lanes & b);
        });
      }
    }
  }

  // Returns the next operation, or null if no thread has one.
  const Operation* jump(const Operation& operation) {
    const Operation* following = &operation + 1 + (operation.number >> 32);
    if (is_always(operation, false)) return following;
    const uint32_t target = operation.number;
    std::vector<Trial::Waiting>& waiting = trial_.waiting;
    if (is_always(operation, true) && target < (waiting.empty() ? abi::kExit : waiting.back().at)) {
      take_on_the_way(operation, active_, nullptr);
      return trial_.code.operations.items + target;
    }
    ThreadSet leaving;
    leaving.assign(holding(operation));
    if (leaving.groups == 0) return following;
    const Words staying = active_.all() & ~leaving.all();
    const bool all_leave = lanes_of(staying != 0) == 0;

    auto place = waiting.end();
    while (place != waiting.begin() && std::prev(place)->at < target) --place;
    ThreadSet* others = place != waiting.begin() && std::prev(place)->at == target
                            ? &std::prev(place)->threads
                            : nullptr;
    take_on_the_way(operation, leaving, others);
    if (target == abi::kExit) {
      trial_.live.assign(trial_.live.all() & ~leaving.all());
    } else if (others != nullptr) {
      others->assign(others->all() | leaving.all());
    } else if (all_leave && place == waiting.end()) {
      return trial_.code.operations.items + target;
    } else {
      waiting.insert(place, {target, leaving});
    }

    if (!all_leave) {
      active_.assign(staying);
    } else if (waiting.empty()) {
      return nullptr;
    } else {
      following = trial_.code.operations.items + waiting.back().at;
      active_ = waiting.back().threads;
      waiting.pop_back();
    }
    threads_ = active_.size();
    return following;
  }

  void set_uniform(const Operation& operation, uint64_t value) {
    std::byte* to = registers_.define(operation.to, kUniform).at;
    if (operation.form.width == abi::Width::k64) return put(to, Longs(value));
    put(to, Words(operation.form.width == abi::Width::kBit ? -value : value));
  }

  void call(const Operation& operation) {
    const auto thunk = registers_[operation.in[0]].of_thread<abi::Thunk>(0);
    const Register a = registers_[operation.in[1]];
    const Register b = registers_[operation.in[2]];
    const Register c = registers_[operation.in[3]];
    const auto result_of = [&](uint32_t thread) {
      return thunk(a.of_thread<uint64_t>(thread), b.of_thread<uint64_t>(thread),
                   c.of_thread<uint64_t>(thread));
    };
    const Varies varies = std::max({a.varies, b.varies, c.varies});
    if (varies == kUniform) return set_uniform(operation, result_of(0));
    auto* to = reinterpret_cast<uint64_t*>(registers_.define(operation.to, varies).at);
    if (varies == kByLane) {
      for (const uint32_t lane : Lanes(active_.lanes_of_any_group())) to[lane] = result_of(lane);
      return;
    }
    for (const uint32_t group : Lanes(active_.groups)) {
      for (const uint32_t lane : Lanes(active_.lanes[group]))
        to[group * kGroupThreads + lane] = result_of(group * kGroupThreads + lane);
    }
  }

  void locate(const Operation& operation) {
    const uint64_t axis = operation.number;
    const uint32_t width = block_.block_size[0];
    if (operation.form.code == abi::Code::kThread || (axis == 0 && width == trial_.launch.threads))
      return registers_.set_line(operation.to, lane_numbers() * kGroupThreads, 1);
    if (block_.block_size[axis] == 1) return set_uniform(operation, 0);
    const uint16_t* indices = block_.thread_index[axis];
    const Varies varies = axis == 0 && kGroupThreads % width == 0 ? kByLane : kByThread;
    if (width % kGroupThreads == 0) {
      Words firsts(0);
      for (const uint32_t group : Lanes(active_.groups))
        firsts[group] = indices[group * kGroupThreads];
      return registers_.set_line(operation.to, firsts, axis == 0 ? 1 : 0, varies);
    }
    const Register to = registers_.define(operation.to, varies);
    for (const uint32_t group : Lanes(varies == kByLane ? 1 : active_.groups)) {
      put(to.of_group(group, sizeof(Words)),
          __builtin_convertvector(fetch<Vector<uint16_t>>(indices + group * kGroupThreads), Words));
    }
  }

  void cover(const Operation& operation) {
    auto* flag = registers_[operation.in[0]].of_thread<uint8_t*>(0);
    if (*flag != 1 && trial_.undo.reserve()) trial_.undo.save(flag, 1);
    *flag = 1;
  }

  void trace(const Operation& operation) {
    auto* left = registers_[operation.in[0]].of_thread<uint8_t*>(0);
    if (*left == 0) return;
    --*left;
    const uint32_t thread = active_.first();
    __wf_trace_comparison(left, registers_[operation.in[1]].of_thread<uint64_t>(thread),
                          registers_[operation.in[2]].of_thread<uint64_t>(thread),
                          operation.form.bytes, operation.number);
  }

  bool execute(const Operation& operation) {
    using enum abi::Code;
    switch (operation.form.code) {
      case kConstant: set_uniform(operation, operation.number); return true;
      case kSymbol: set_uniform(operation, trial_.code.symbols[operation.number]); return true;
      case kCall: call(operation); return true;
      case kBlock:
        set_uniform(operation, reinterpret_cast<uint64_t>(static_cast<abi::Block*>(&block_)));
        return true;
      case kPeek: {
        const Register address = registers_[operation.in[0]];
        if (address.varies != kUniform) return false;
        set_uniform(operation, read_piece(address.of_thread<std::byte*>(0), operation.form.bytes));
        return true;
      }
      case kThread:
      case kThreadIndex: locate(operation); return true;
      case kPeers:
      case kBallot: ask_warp(trial_, operation); return true;
      case kReceive: return receive(trial_, operation);
      case kDeclare:
        trial_.locals.declare(operation.number - abi::kFirstLocalSlot, active_,
                              (operation.form.flags & abi::Form::kNegated) == 0);
        return true;
      case kFence:
        for (const uint32_t group : Lanes(active_.groups)) {
          for (const uint32_t lane : Lanes(active_.lanes[group]))
            __wf_fence(&block_, group * kGroupThreads + lane, operation.number);
        }
        return true;
      case kOffer: return offer(trial_, operation);
      case kOfferMask: return offer_mask(trial_, operation);
      case kStep: return take_steps(operation.number);
      case kCover: cover(operation); return true;
      case kCompare: trace(operation); return true;
      case kRequire:
        return is_always(operation, true) || lanes_of(holding(operation) != active_.all()) == 0;
      case kStop:
        credit_ += kScalarStopCost * threads_;
        return pass_stop(trial_, trial_.launch.kernel.points[operation.number]) && take_steps();
      default: return run_access(trial_, operation);
    }
  }

  Trial& trial_;
  Block& block_;
  Registers& registers_;
  ThreadSet& active_;
  int64_t threads_ = 0;  // That are active.
  int64_t credit_ = kFirstCredit;
};

}  // namespace

bool run_block(Trial& trial, Block& block) { return Control(trial, block).run(); }

WARPFUZZ_END_AVX2

}  // namespace warpfuzz::device
