#include "compiler/ptx/parser.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/ptx/amd_assembly.hpp"
#include "compiler/ptx/decoded.hpp"

namespace warpfuzz::compiler::ptx {
namespace {

using testing::ElementsAre;

std::vector<std::string> printed(const std::vector<Statement>& statements) {
  std::vector<std::string> lines;
  for (const Statement& statement : statements) {
    const auto* malformed = std::get_if<Malformed>(&statement);
    lines.push_back(malformed != nullptr ? malformed->text + " <- " + malformed->reason
                                         : print(statement));
  }
  return lines;
}

std::string operand_of(const std::string& text) {
  const std::string line = printed(parse("x " + text + ";")).at(0);
  return line.substr(2, line.ends_with(';') ? line.size() - 3 : line.npos);
}

TEST(PtxParser, ReadsABlockAsCudasHeadersWriteIt) {
  EXPECT_THAT(
      printed(parse("{.reg.b16 l,h;\n mov.b32{l,h},$1; // low\n @!p/* no */shfl.sync.up.b32 "
                    "r|__$q,%tid.x,1,0,-1;L0:bra L0;;}")),
      ElementsAre("{", ".reg .b16 l, h;", "mov.b32 {l, h}, $1;",
                  "@!p shfl.sync.up.b32 r|__$q, %tid.x, 1, 0, -1;", "L0:", "bra L0;", "}"));
}

TEST(PtxParser, KeepsQualifiedModifiersWhole) {
  const auto load =
      std::get<Instruction>(parse("ld.shared::cta.L2::128B.v2.u32 {a,b}, [c];").at(0));
  EXPECT_EQ(load.opcode, "ld");
  EXPECT_THAT(load.modifiers, ElementsAre("shared::cta", "L2::128B", "v2", "u32"));
}

TEST(PtxParser, ExpandsARangeOfRegisters) {
  EXPECT_THAT(printed(parse(".reg .pred %p<3>, q;")), ElementsAre(".reg .pred %p0, %p1, %p2, q;"));
}

TEST(PtxParser, ReadsEveryKindOfNumber) {
  EXPECT_EQ(operand_of("0X1fU"), "31");
  EXPECT_EQ(operand_of("017"), "15");
  EXPECT_EQ(operand_of("0b101"), "5");
  EXPECT_EQ(operand_of("18446744073709551615"), "-1");
  EXPECT_EQ(operand_of("0F3f800000"), "0f3F800000");
  EXPECT_EQ(operand_of("-0f3F800000"), "0fBF800000");
  EXPECT_EQ(operand_of("-1.5"), "0dBFF8000000000000");
  EXPECT_EQ(operand_of("25e-2"), "0d3FD0000000000000");
}

TEST(PtxParser, EvaluatesConstantExpressions) {
  EXPECT_EQ(operand_of("1 + 2 * 3 << 1"), "14");
  EXPECT_EQ(operand_of("10 - 3 - 2"), "5");
  EXPECT_EQ(operand_of("~(0xf0 & 0xcc) & 255 | 1"), "63");
  EXPECT_EQ(operand_of("-0x8000000000000000 / -1"), "-9223372036854775808");
  EXPECT_EQ(operand_of("[a + -4]"), "[a+-4]");
  EXPECT_EQ(operand_of("[a - 4 + 16]"), "[a+12]");
}

TEST(PtxParser, NamesWhatIsMalformedAndGoesOn) {
  EXPECT_THAT(printed(parse("a 1/0; b [x; .shared .b8 s[4]; c 09; .reg .b32 r<9999>; d x; e")),
              ElementsAre("a 1/0; <- a division by zero", "b [x; <- expected ']'",
                          ".shared .b8 s[4]; <- the directive .shared", "c 09; <- a bad number",
                          ".reg .b32 r<9999>; <- a bad number of registers", "d x;",
                          "e <- expected an operand"));
}

TEST(PtxParser, RefusesNestingThatWouldExhaustTheStack) {
  const auto statements = parse("x " + std::string(1'000'000, '(') + ";");
  EXPECT_EQ(std::get<Malformed>(statements.at(0)).reason,
            "an expression that is nested too deeply");
}

TEST(PtxDecoding, NamesABuiltinWhateverTheOrderOfModifiers) {
  for (const char* text : {"vote.sync.ballot.b32 a;", "vote.ballot.b32.sync a;"}) {
    const auto instruction = std::get<Instruction>(parse(text).at(0));
    Decoded decoded(instruction);
    EXPECT_THROW(decoded.expect_all_taken(), Untranslatable);
    EXPECT_EQ(decoded.take_stem(), "vote.ballot.sync");
    EXPECT_EQ(decoded.type().name, "b32");
  }
}

TEST(AmdAssembly, IsRestatedAsPtx) {
  EXPECT_THAT(
      printed(parse_amd_assembly("s_waitcnt lgkmcnt(0) ; wait\n s_barrier\n"
                                 "flat_load_sbyte $0, $1 glc slc\nglobal_store_dword $0, $1 off\n"
                                 "v_add_f32_e32 $0, -1, $2\n v_cmp_u_f32 $0, $1, $2",
                                 "gfx90a")),
      ElementsAre("bar.sync 0;", "ld.volatile.s8 $0, [$1+0];", "st.volatile.b32 [$0+0], $1;",
                  testing::StartsWith("amd.v_add_f32.f32 $0, "),
                  "v_cmp_u_f32 $0, $1, $2 <- an AMD instruction"));
}

TEST(AmdAssembly, RefusesOperandsAndModifiersThatItDoesNotKnow) {
  for (const std::string line :
       {"v_add_f32 $0, $1", "v_add_f32 $0, -$1, $2", "v_add_f32 $0, |$1|, $2",
        "v_add_f32 v3, $1, $2", "v_add_f32 $0, $1, $2 clamp", "v_add_f32 $0, $1, $2 row_shr:16",
        "v_add_f32 $0, $1, $2 row_mask:0xf", "v_add_f32 $0, $1, $2 row_shr:1 fi:1",
        "v_pk_mul_f32 $0, $1, 2.0", "v_pk_mul_f32 $0, $1, $2 op_sel:[0,1]"}) {
    EXPECT_THAT(printed(parse_amd_assembly(line, "gfx90a")),
                ElementsAre(line + " <- an AMD instruction"));
  }
}

}  // namespace
}  // namespace warpfuzz::compiler::ptx
