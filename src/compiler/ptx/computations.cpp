// Most instructions become a call of the builtin PTX("opcode.modifiers.types") in library/nvidia,
// with the sources and then the Flags as arguments. A variant with no builtin is unsupported.
#include "compiler/ptx/emitter.hpp"
#include "compiler/ptx/flags.hpp"
#include "compiler/ptx/instructions.hpp"

namespace warpfuzz::compiler::ptx {
namespace {

using llvm::Value;
using Values = std::vector<Value*>;

std::string with_type(const std::string& stem, const Type& type) {
  return stem + "." + std::string(type.scalar().name);
}

std::string with_types(std::string stem, const Decoded& in) {
  for (const Type* type : in.types()) stem = with_type(stem, *type);
  return stem;
}

// Every operand but the first.
Values sources(Emitter& out, const Decoded& in) {
  const Type* literals = in.types().empty() ? nullptr : in.types().back();
  Values values;
  for (size_t i = 1; i < in.operand_count(); ++i) {
    values.push_back(out.read(in.operand(i), 64, literals));
  }
  return values;
}

Value* apply(Emitter& out, const std::string& name, Values values, uint32_t flags) {
  values.push_back(out.ir.getInt32(flags));
  return out.builtin(name, values);
}

// One result, or one for each half if `type` is packed.
Values apply_to_each(Emitter& out, const std::string& name, const Type& type, const Values& values,
                     uint32_t flags) {
  if (!type.is_packed()) return {apply(out, name, values, flags)};
  Values results;
  for (unsigned half = 0; half < 2; ++half) {
    Values halves;
    for (Value* value : values) halves.push_back(out.field(value, half, type.bits / 2));
    results.push_back(apply(out, name, halves, flags));
  }
  return results;
}

// A builtin returns the predicate of `d|p` above the 32 bits of d.
void write_result(Emitter& out, const Operand& destination, Value* result) {
  if (destination.kind != Operand::Kind::kPair) return out.write(destination, result);
  out.write(destination.elements[0], out.field(result, 0, 32));
  out.write(destination.elements[1], out.field(result, 1, 32));
}

// The two predicates that setp gives: one for each half, or the outcome and its opposite.
Values outcomes(Emitter& out, Decoded& in, const Type& type) {
  const uint32_t flags = in.take_flags() | in.take_comparison();
  const Values values = sources(out, in);
  Values results = apply_to_each(out, with_type("setp", type), type, {values[0], values[1]}, flags);
  for (Value*& result : results) result = out.resize(result, 1);
  if (!type.is_packed()) results.push_back(out.ir.CreateNot(results[0]));
  if (const std::string_view logic = in.take_one_of({"and", "or", "xor"}); !logic.empty()) {
    Value* other = out.read(in.operand(3), 1);
    for (Value*& result : results) {
      result = out.resize(apply(out, std::string(logic) + ".pred", {result, other}, 0), 1);
    }
  }
  return results;
}

}  // namespace

void compute(Emitter& out, Decoded& in) {
  const uint32_t flags = in.take_flags();
  const std::string name = with_types(in.take_stem(), in);
  if (in.types().empty() || !in.type().is_packed()) {
    return write_result(out, in.operand(0), apply(out, name, sources(out, in), flags));
  }
  const Values halves = apply_to_each(out, name, in.type(), sources(out, in), flags);
  out.write(in.operand(0), out.pack(halves, in.type().bits / 2));
}

// add, sub and mad, which with .cc hand a carry to addc, subc and madc.
void chain(Emitter& out, Decoded& in) {
  const bool takes_carry = in.opcode().ends_with('c');
  const bool gives_carry = in.take("cc");
  if (!takes_carry && !gives_carry) return compute(out, in);
  Values values = sources(out, in);
  if (in.opcode().starts_with("mad")) {
    const std::string product =
        with_type("mul." + std::string(in.take_one_of({"lo", "hi"})), in.type());
    values = {apply(out, product, {values[0], values[1]}, 0), values[2]};
  }
  values.push_back(takes_carry ? out.read(out.carry()) : out.ir.getInt64(0));
  const std::string name =
      (in.opcode().starts_with("sub") ? "subc.b" : "addc.b") + std::to_string(in.type().bits);
  out.write(in.operand(0), out.builtin(name, values));
  if (gives_carry) out.write(out.carry(), out.builtin(name + ".carry", values));
}

void move(Emitter& out, Decoded& in) {
  const Operand& to = in.operand(0);
  const Operand& from = in.operand(1);
  const auto width_in = [&](const Operand& vector) -> unsigned {
    if (in.type().bits % vector.elements.size() != 0) throw Untranslatable{"a bad vector"};
    return in.type().bits / vector.elements.size();
  };
  Value* value = nullptr;
  if (from.kind == Operand::Kind::kVector) {
    Values fields;
    for (const Operand& element : from.elements)
      fields.push_back(out.read(element, width_in(from)));
    value = out.pack(fields, width_in(from));
  } else {
    value = out.read(from, in.type().bits, &in.type());
  }
  if (to.kind != Operand::Kind::kVector) return out.write(to, value);
  for (const auto [index, element] : llvm::enumerate(to.elements)) {
    out.write(element, out.field(value, index, width_in(to)));
  }
}

void select(Emitter& out, Decoded& in) {
  Value* yes = out.read(in.operand(1), in.type().bits, &in.type());
  Value* no = out.read(in.operand(2), in.type().bits, &in.type());
  Value* condition = nullptr;
  if (in.opcode() == "selp") {
    condition = out.read(in.operand(3), 1);
  } else {
    const Values values{out.read(in.operand(3), 64, &in.type(1)), out.ir.getInt64(0)};
    const uint32_t flags = in.take_flags() | kGreater | kEqual;
    condition = out.resize(apply(out, with_type("setp", in.type(1)), values, flags), 1);
  }
  out.write(in.operand(0), out.ir.CreateSelect(condition, yes, no));
}

void set_predicate(Emitter& out, Decoded& in) {
  const Values results = outcomes(out, in, in.type());
  const Operand& to = in.operand(0);
  if (to.kind != Operand::Kind::kPair) return out.write(to, results[0]);
  out.write(to.elements[0], results[0]);
  out.write(to.elements[1], results[1]);
}

// True is 1.0 in a real type and all ones in an integer.
void set(Emitter& out, Decoded& in) {
  Values results = outcomes(out, in, in.type(1));
  results.resize(in.type(1).is_packed() ? 2 : 1);
  Value* truth = out.ir.getInt64(~uint64_t{0});
  if (in.type().kind == Type::Kind::kReal) {
    truth = apply(out, with_type("cvt", in.type()) + ".u32", {out.ir.getInt64(1)}, 0);
  }
  for (Value*& result : results) result = out.ir.CreateSelect(result, truth, out.ir.getInt64(0));
  out.write(in.operand(0), out.pack(results, std::max<size_t>(in.type().bits / results.size(), 1)));
}

// Two sources fill a packed result from the top down.
void convert(Emitter& out, Decoded& in) {
  const bool two_sources = in.type().is_packed() && !in.type(1).is_packed();
  in.expect_operands(two_sources ? 3 : 2, two_sources ? 3 : 2);
  const uint32_t flags = in.take_flags();
  const std::string name = with_types(in.take_stem(), in);
  const Values values = sources(out, in);
  const Values results = two_sources ? Values{apply(out, name, {values[1]}, flags),
                                              apply(out, name, {values[0]}, flags)}
                                     : apply_to_each(out, name, in.type(1), values, flags);
  out.write(in.operand(0),
            results.size() == 1 ? results[0] : out.pack(results, in.type().scalar().bits));
}

// vadd2, vset4 and their kin. vset has no type for its result.
void video(Emitter& out, Decoded& in) {
  const bool compares = in.opcode().starts_with("vset");
  const size_t first_source = compares ? 0 : 1;
  uint32_t flags = in.take_flags() | (compares ? in.take_comparison() : 0);
  if (in.take("add")) flags |= kAccumulate;
  if (in.type().is_signed()) flags |= kSignedResult;
  if (in.type(first_source).is_signed()) flags |= kSignedA;
  if (in.type(first_source + 1).is_signed()) flags |= kSignedB;
  out.write(in.operand(0), apply(out, in.opcode(), sources(out, in), flags));
}

}  // namespace warpfuzz::compiler::ptx
