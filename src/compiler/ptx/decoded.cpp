#include "compiler/ptx/decoded.hpp"

#include <algorithm>

#include "abi/services.hpp"
#include "compiler/ptx/flags.hpp"

namespace warpfuzz::compiler::ptx {
namespace {

using abi::Rounding;
using enum Type::Kind;

struct Flag {
  std::string_view word;
  uint32_t bits;
};
constexpr uint32_t mode(Rounding rounding) { return static_cast<uint32_t>(rounding); }

// clang-format off
constexpr Type kTypes[] = {
    {"pred", kBits, 1},
    {"b8", kBits, 8},     {"b16", kBits, 16},     {"b32", kBits, 32},     {"b64", kBits, 64}, {"b128", kBits, 128},
    {"u8", kUnsigned, 8}, {"u16", kUnsigned, 16}, {"u32", kUnsigned, 32}, {"u64", kUnsigned, 64},
    {"s8", kSigned, 8},   {"s16", kSigned, 16},   {"s32", kSigned, 32},   {"s64", kSigned, 64},
    {"e4m3", kReal, 8},   {"e5m2", kReal, 8},     {"f16", kReal, 16},     {"bf16", kReal, 16},
    {"tf32", kReal, 32},  {"f32", kReal, 32},     {"f64", kReal, 64},
    {"u16x2", kUnsigned, 32, "u16"}, {"s16x2", kSigned, 32, "s16"},
    {"e4m3x2", kReal, 16, "e4m3"},   {"e5m2x2", kReal, 16, "e5m2"},
    {"f16x2", kReal, 32, "f16"},     {"bf16x2", kReal, 32, "bf16"},
};

constexpr Flag kFlags[] = {
    {"rn", mode(Rounding::kNearest)}, {"rni", mode(Rounding::kNearest) | kToInteger},
    {"rz", mode(Rounding::kZero)},    {"rzi", mode(Rounding::kZero) | kToInteger},
    {"rm", mode(Rounding::kDown)},    {"rmi", mode(Rounding::kDown) | kToInteger},
    {"rp", mode(Rounding::kUp)},      {"rpi", mode(Rounding::kUp) | kToInteger},
    {"rna", mode(Rounding::kNearestAway)},
    {"ftz", kFlush}, {"sat", kSaturate}, {"satfinite", kFinite}, {"relu", kRelu}, {"NaN", kKeepNan},
    {"approx", kApproximate}, {"full", 0},
};

constexpr Flag kComparisons[] = {
    {"eq", kEqual},            {"equ", kEqual | kUnordered},
    {"ne", kLess | kGreater},  {"neu", kLess | kGreater | kUnordered},
    {"lt", kLess},             {"ltu", kLess | kUnordered},             {"lo", kLess},
    {"le", kLess | kEqual},    {"leu", kLess | kEqual | kUnordered},    {"ls", kLess | kEqual},
    {"gt", kGreater},          {"gtu", kGreater | kUnordered},          {"hi", kGreater},
    {"ge", kGreater | kEqual}, {"geu", kGreater | kEqual | kUnordered}, {"hs", kGreater | kEqual},
    {"num", kLess | kEqual | kGreater}, {"nan", kUnordered},
};
// clang-format on

}  // namespace

const Type& Type::scalar() const { return is_packed() ? *find_type(element) : *this; }

const Type* find_type(std::string_view name) {
  const Type* found = std::ranges::find(kTypes, name, &Type::name);
  return found == std::end(kTypes) ? nullptr : found;
}

Decoded::Decoded(const Instruction& instruction) : instruction_(instruction) {
  for (const std::string& modifier : instruction.modifiers) {
    if (const Type* type = find_type(modifier)) {
      types_.push_back(type);
    } else {
      words_.push_back(modifier);
    }
  }
}

const Operand& Decoded::operand(size_t index) const {
  if (index >= operand_count()) throw Untranslatable{"too few operands"};
  return instruction_.operands[index];
}

void Decoded::expect_operands(size_t least, size_t most) const {
  if (operand_count() < least) throw Untranslatable{"too few operands"};
  if (operand_count() > most) throw Untranslatable{"too many operands"};
}

const Type& Decoded::type(size_t index) const {
  if (index >= types_.size()) throw Untranslatable{"a missing or unknown type"};
  return *types_[index];
}

bool Decoded::take(std::string_view word) { return std::erase(words_, word) != 0; }

std::string_view Decoded::take_one_of(std::initializer_list<std::string_view> words) {
  for (std::string_view word : words) {
    if (take(word)) return word;
  }
  return {};
}

void Decoded::drop_words_starting(std::string_view prefix) {
  std::erase_if(words_, [&](std::string_view word) { return word.starts_with(prefix); });
}

uint32_t Decoded::take_flags() {
  uint32_t flags = 0;
  for (const Flag& flag : kFlags) {
    if (!take(flag.word)) continue;
    if ((flags & kRoundingMask) != 0 && (flag.bits & kRoundingMask) != 0) {
      throw Untranslatable{"two rounding modes"};
    }
    flags |= flag.bits;
  }
  return flags;
}

uint32_t Decoded::take_comparison() {
  for (const Flag& comparison : kComparisons) {
    if (take(comparison.word)) return comparison.bits;
  }
  throw Untranslatable{"no comparison"};
}

std::string Decoded::take_stem() {
  std::ranges::sort(words_);
  std::string stem = opcode();
  for (std::string_view word : words_) stem.append(".").append(word);
  words_.clear();
  return stem;
}

void Decoded::expect_all_taken() const {
  if (!words_.empty()) throw Untranslatable{"the modifier ." + std::string(words_.front())};
}

}  // namespace warpfuzz::compiler::ptx
