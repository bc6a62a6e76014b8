#include "compiler/instrument/traced.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/PatternMatch.h>

namespace warpfuzz::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;
using abi::Relation;

namespace {

// A larger switch is a table, whose cases the fuzzer reaches by counting.
constexpr unsigned kMaxTracedCases = 32;

// Of a sum: its constant terms together, and whether `divisor` is among the others.
struct DividendTerms {
  const Value* divisor;
  uint64_t constant = 0;
  bool has_divisor = false;

  void add(Value* value, unsigned depth = 0) {
    constexpr unsigned kDeepest = 4;
    while (isa<SExtInst, ZExtInst>(value) && value != divisor)
      value = cast<CastInst>(value)->getOperand(0);
    if (const auto* number = dyn_cast<ConstantInt>(value)) {
      constant += number->getValue().trySExtValue().value_or(0);
      return;
    }
    has_divisor |= value == divisor;
    // UndefinedBehaviorSanitizer turns signed arithmetic into intrinsics.
    WithOverflowInst* checked = nullptr;
    const bool is_checked = match(value, m_ExtractValue<0>(m_WithOverflowInst(checked)));
    const auto* sum = is_checked ? checked : dyn_cast<Instruction>(value);
    if (sum == nullptr || value == divisor || depth == kDeepest) return;
    const unsigned opcode = is_checked ? unsigned{checked->getBinaryOp()} : sum->getOpcode();
    if (opcode == Instruction::Add) {
      for (const unsigned operand : {0, 1}) add(sum->getOperand(operand), depth + 1);
    } else if (opcode == Instruction::Sub && match(sum->getOperand(1), m_One())) {
      --constant;
      add(sum->getOperand(0), depth + 1);
    }
  }
};

// Whether it has the form (x + m - 1) / m, in any of its spellings.
bool is_rounded_up(Value* a, Value* b, Relation relation) {
  DividendTerms terms{b};
  terms.add(a);
  const auto* number = dyn_cast<ConstantInt>(b);
  if (number == nullptr)
    return relation == Relation::kDivide && terms.has_divisor && terms.constant == ~uint64_t{0};
  const uint64_t bits = number->getZExtValue();
  const uint64_t divisor = relation == Relation::kDivide  ? bits
                           : relation == Relation::kShift ? uint64_t{1} << bits % 64
                                                          : bits & -bits;
  return divisor > 1 && terms.constant == divisor - 1;
}

void add_division(Instruction& instruction, Relation relation, SmallVectorImpl<Traced>& traces) {
  Value* a = instruction.getOperand(0);
  Value* b = instruction.getOperand(1);
  if (isa<Constant>(a) && relation == Relation::kMask) std::swap(a, b);
  // One mask tests the alignment of several numbers in (x | y) & 15.
  Value* x = nullptr;
  Value* y = nullptr;
  if (relation == Relation::kMask && match(a, m_Or(m_Value(x), m_Value(y)))) {
    for (Value* each : {x, y}) traces.push_back({&instruction, each, b, relation});
  } else {
    traces.push_back({&instruction, a, b, relation, is_rounded_up(a, b, relation)});
  }
}

// A constant is the second operand, and becomes `a`.
void add_comparison(ICmpInst& test, SmallVectorImpl<Traced>& traces) {
  Value* value = test.getOperand(0);
  const CmpInst::Predicate predicate = test.getSwappedPredicate();
  const bool cuts_below = ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate);
  traces.push_back({&test, test.getOperand(1), value,
                    test.isEquality() ? Relation::kEqual
                    : cuts_below      ? Relation::kLess
                                      : Relation::kAtMost});
  // The optimiser makes one unsigned comparison of the two ends of a range.
  if (test.isUnsigned() && isa<Constant>(test.getOperand(1)) &&
      match(value, m_Add(m_Value(), m_Negative()))) {
    traces.push_back({&test, Constant::getNullValue(value->getType()), value, Relation::kAtMost});
  }
}

bool is_vendors(const Instruction& instruction) {
  constexpr std::array kFolders{"include/cccl/", "include/cub/", "include/thrust/",
                                "include/rocprim/", "include/hipcub/"};
  const DILocation* place = instruction.getDebugLoc().get();
  return place != nullptr &&
         any_of(kFolders, [&](StringRef folder) { return place->getFilename().contains(folder); });
}

}  // namespace

uint32_t Traced::form() const {
  return bit_cast<uint32_t>(abi::TraceForm{relation, isa<Constant>(a), rounds_up, 0});
}

SmallVector<Traced, 2> traces_of(Instruction& instruction) {
  SmallVector<Traced, 2> traces;
  if (instruction.getNumOperands() < 2) return traces;
  Value* first = instruction.getOperand(0);
  const unsigned bits =
      first->getType()->isIntegerTy() ? first->getType()->getIntegerBitWidth() : 0;
  if (bits < 8 || bits > 64 || is_vendors(instruction)) return traces;
  if (auto* test = dyn_cast<ICmpInst>(&instruction)) {
    add_comparison(*test, traces);
  } else if (auto* choice = dyn_cast<SwitchInst>(&instruction)) {
    if (choice->getNumCases() > kMaxTracedCases) return traces;
    for (const auto& option : choice->cases())
      traces.push_back({choice, option.getCaseValue(), first, Relation::kEqual});
  } else if (isa<MinMaxIntrinsic>(instruction)) {
    traces.push_back({&instruction, instruction.getOperand(1), first, Relation::kLess});
  } else if (instruction.isIntDivRem()) {
    add_division(instruction, Relation::kDivide, traces);
  } else if (isa<LShrOperator, AShrOperator>(instruction)) {
    add_division(instruction, Relation::kShift, traces);
  } else if (instruction.getOpcode() == Instruction::And) {
    add_division(instruction, Relation::kMask, traces);
  }
  return traces;
}

}  // namespace warpfuzz::compiler
