// The text of a report, the identity of a finding, and how a run ends.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "device/fault_address.hpp"
#include "findings/finding.hpp"
#include "findings/function_names.hpp"
#include "findings/host_stack.hpp"
#include "findings/options.hpp"
#include "findings/reporter.hpp"
#include "findings/sites.hpp"
#include "findings/suppressions.hpp"
#include "support/files.hpp"

using namespace warpfuzz;
using namespace warpfuzz::device;
using testing::ExitedWithCode;
using testing::HasSubstr;
using testing::Optional;

namespace {

Finding race(uint32_t line = 2, const std::string& tag = "") {
  return {.kind = FindingKind::kSharedRace,
          .address = 0x1800000000a0,
          .headline = "WRITE of size 4 at 0x1800000000a0 by thread (0,0,0) of block (0,0,0)",
          .stack = {{0x10, "atomicAdd(int*, int)", "/usr/include/hip/amd_detail/atomic.h", 9, 1},
                    {0x1f30, "void lib::pair_up<int>(int*)", "/src/a/../k.cu", line, 3}},
          .notes = {{"Previous write of size 4", {{0x20, "other()", "/src/other.cu", 7, 1}}, true},
                    {"allocated by thread T0 here:", {{0x30, "main", "/src/main.cu", 5, 0}}}},
          .tag = tag};
}

TEST(Report, HasTheSanitizersFormat) {
  show_sources(std::make_shared<SourceTexts>(SourceTexts{{"/src/k.cu", "a\r\n\t b = c;\nd\ne\n"}}));
  EXPECT_EQ(
      format_report(race(2, "tail")),
      "==" + std::to_string(getpid()) +
          "==ERROR: WarpSanitizer: shared-race on address 0x1800000000a0\n"
          "WRITE of size 4 at 0x1800000000a0 by thread (0,0,0) of block (0,0,0)\n"
          "    #0 0x10 in atomicAdd(int*, int) /usr/include/hip/amd_detail/atomic.h:9:1\n"
          "    #1 0x1f30 in void lib::pair_up<int>(int*) /src/k.cu:2:3\n\n"
          "      1 | a\n"
          "      2 | \t b = c;\n"
          "        | \t ^\n"
          "      3 | d\n\n"
          "Previous write of size 4\n"
          "    #0 0x20 in other() /src/other.cu:7:1\n\n"
          "allocated by thread T0 here:\n"
          "    #0 0x30 in main /src/main.cu:5\n\n"
          "Tag: tail\n\n"
          "SUMMARY: WarpSanitizer: shared-race /src/k.cu:2:3 in void lib::pair_up<int>(int*)\n");
}

TEST(Report, KindsHaveNamesThatClusterFuzzAccepts) {
  for (unsigned i = 0; i < kFindingKindCount; ++i) {
    const auto kind = static_cast<FindingKind>(i);
    EXPECT_THAT(std::string(name_of(kind)), testing::MatchesRegex("[a-z-]+"));
    EXPECT_EQ(finding_kind_named(name_of(kind)), kind);
  }
}

TEST(Report, IdentityIsKindPlaceAndTag) {
  EXPECT_EQ(identity_of(race()), "shared-race /src/k.cu:2 and /src/other.cu:7");
  EXPECT_EQ(identity_of(race(4, "two\nlines")),
            "shared-race /src/k.cu:4 and /src/other.cu:7 [two lines]");
  EXPECT_EQ(identity_of({.kind = FindingKind::kHang}), "hang");
}

TEST(Report, ARaceIsTheSameFromEitherSide) {
  Finding swapped = race();
  std::swap(swapped.stack, swapped.notes[0].stack);
  EXPECT_EQ(identity_of(swapped), identity_of(race()));
  EXPECT_EQ(suppression_for(swapped), suppression_for(race()));
  swapped.stack[0].line = 8;
  EXPECT_NE(identity_of(swapped), identity_of(race()));
}

TEST(Report, FoldsTheMiddleOfARunOfTheVendorsFrames) {
  Stack stack(6, {1, "inner", "/usr/include/rocprim/block/block_load.hpp", 1});
  stack.push_back({2, "kernel", "/k.cu", 1});
  EXPECT_THAT(format_report({.stack = stack}),
              testing::ContainsRegex("#0 [^\n]*\n    \\.\\.\\. 4 frames in the vendor's headers\n"
                                     "    #5 0x1 in inner [^\n]*\n    #6 0x2 in kernel /k.cu:1\n"));
}

TEST(Report, AnInstanceKeepsTheArgumentsThatFit) {
  const std::string function = "void (anonymous namespace)::f<a<b<int>>, (E)2>(void (*)(int))";
  EXPECT_EQ(instance_name(function, 100), "f<a<b<int>>, (E)2>");
  EXPECT_EQ(instance_name(function, 17), "f<a<...>, (E)2>");
  EXPECT_EQ(instance_name(function, 5), "f");
}

TEST(Report, ALambdaInAConstFunctionKeepsThatFunctionsName) {
  const std::string inner = "launch(int)::'lambda'()::operator()() const::'lambda0'()::operator()";
  EXPECT_EQ(instance_name(inner + "() const", 100), inner);
  EXPECT_EQ(instance_name(inner + "() const", 50), "launch");
  EXPECT_EQ(instance_name("char const* A::f<1>() const &::B::g()", 50), "A::f<1>() const &::B::g");
}

TEST(Report, AKernelThatTakesFloat16HasItsName) {
  EXPECT_EQ(qualified_name(demangle("_Z3dotPKDF16_S0_DF16_")), "dot");
  EXPECT_EQ(demangle("_Z3mixIDF16bEvPT_S1_DF16b"), "void mix<__bf16>(__bf16*, __bf16*, __bf16)");
  const std::string many = "IJ" + std::string(2000, 'i') + "EE";
  EXPECT_EQ(qualified_name(demangle("_ZN3lib6Kernel" + many + "Evv")), "lib::Kernel");
  EXPECT_EQ(qualified_name(demangle("_ZL4tile" + many + "vv")), "tile");
  EXPECT_EQ(demangle("_Z99short"), "_Z99short");
}

TEST(Report, AUsersFileIsNotTakenForAVendors) {
  for (const char* file :
       {"/p/include/cuda_utils.h", "/p/cuda/include/cuda_helpers.h", "/p/include/hip/kernels.hpp",
        "/p/include/cuda/scan.cuh", "/p/rocprim/include/rocprim/block/block_scan.hpp"}) {
    EXPECT_EQ(place_of({.stack = {{1, "f", file, 1}, {2, "g", "/k.cu", 1}}}).file, file);
  }
  for (const char* file :
       {"/usr/local/cuda/include/cuda_fp16.hpp", "/opt/x/include/hip/hip_runtime_api.h",
        "/usr/bin/../include/c++/12/array", "/c/include/cccl/cuda/std/__atomic/f.h"}) {
    EXPECT_EQ(place_of({.stack = {{1, "f", file, 1}, {2, "g", "/k.cu", 1}}}).file, "/k.cu");
  }
}

TEST(Report, AnInstalledPrimitiveIsThePlaceOnlyInItsOwnKernel) {
  const Frame atomic{1, "atomicAdd", "/usr/local/cuda/include/sm_60_atomic_functions.hpp", 1};
  for (const char* file : {"/usr/include/rocprim/block/block_load.hpp",
                           "/usr/local/cuda-13.0/include/cccl/cub/block/block_load.cuh"}) {
    EXPECT_EQ(place_of({.stack = {atomic, {2, "load", file, 1}, {3, "g", "/k.cu", 1}}}).file,
              "/k.cu");
    EXPECT_EQ(place_of({.stack = {atomic, {2, "load", file, 1}, {3, "sort", file, 9}}}).function,
              "load");
  }
}

TEST(Report, APrimitiveIsInstalledWhereverItLiesBesideAToolkit) {
  const TemporaryFolder folder;
  const std::string headers = folder.path() + "/include";
  const Finding finding{
      .stack = {{1, "load", headers + "/rocprim/load.hpp", 1}, {2, "g", "/k.cu", 1}}};
  EXPECT_EQ(place_of(finding).function, "load");
  write_file(headers + "/hip/hip_version.h", "");
  EXPECT_EQ(place_of(finding).function, "g");
}

TEST(Report, LeavesOutTheTypesOfALongSignature) {
  const std::string function = "void cub::Agent<" + std::string(300, 'T') + ">::Load(int)";
  const std::string report = format_report({.stack = {{1, function, "/k.cu", 1}}});
  EXPECT_THAT(report, testing::HasSubstr(" in cub::Agent::Load /k.cu:1\n"));
  EXPECT_THAT(report, testing::EndsWith("/k.cu:1 in cub::Agent::Load\n"));
}

TEST(ReportDeathTest, EachEndingHasItsStatus) {
  EXPECT_EXIT(report(race()), ExitedWithCode(1), "SUMMARY: WarpSanitizer: shared-race");
  EXPECT_EXIT(unsupported("textures", race().stack), ExitedWithCode(2),
              "error: unsupported: textures.*/src/k.cu:2");
  EXPECT_EXIT(usage_error("no such thing"), ExitedWithCode(2), "^error: no such thing\n$");
}

TEST(ReportDeathTest, KeepGoingReportsEachFindingOnceAndFailsAtTheEnd) {
  const auto run = [] {
    options().keep_going = true;
    options().disabled_checks = 1U << static_cast<unsigned>(FindingKind::kHang);
    for (const Finding& each : {race(), race(), race(3), race(3, "t"), {FindingKind::kHang}})
      report(each);
    std::exit(0);
  };
  EXPECT_EXIT(run(), ExitedWithCode(1), "warpfuzz: 3 distinct findings\n$");
}

bool suppresses(const std::string& text, const Finding& finding) {
  Suppressions suppressions;
  EXPECT_EQ(suppressions.parse(text, "known"), std::nullopt) << text;
  return suppressions.match(finding);
}

TEST(Suppressions, MatchByFileLineFunctionOrTag) {
  for (const char* text :
       {"shared-race file:k.cu", "* file:/src/*.cu", "shared-race line:src/k.cu:2",
        "shared-race function:pair_up", "shared-race function:lib::pair_*", "shared-race tag:t?il",
        "shared-race function:void lib::pair_up<int>(int*) file:k.cu",
        "shared-race line:other.cu:7", "shared-race line:other.cu:7 line:k.cu:2",
        "\xEF\xBB\xBF# A comment.\r\n\r\n  shared-race\tfile:k.cu \r\n"}) {
    EXPECT_TRUE(suppresses(text, race(2, "tail"))) << text;
  }
  for (const char* text :
       {"", "global-race file:k.cu", "shared-race file:cu", "shared-race line:k.cu:3",
        "shared-race function:up", "shared-race file:main.cu", "shared-race tag:tai",
        "shared-race file:k.cu tag:head", "shared-race file:k.cu function:other",
        "shared-race line:k.cu:2 line:k.cu:2", "shared-race kernel:*", "shared-race limit:*"}) {
    EXPECT_FALSE(suppresses(text, race(2, "tail"))) << text;
  }
}

TEST(Suppressions, AMangledNameMatchesItsFunction) {
  Finding finding = race();
  finding.stack.front().function = demangle("_Z3mixPDF16b");
  EXPECT_TRUE(suppresses("shared-race function:_Z3mixPDF16b", finding));
  EXPECT_FALSE(suppresses("shared-race function:_Z3maxPDF16b", finding));
}

TEST(Suppressions, ABaselineLineMatchesItsOwnFindingOnly) {
  EXPECT_EQ(suppression_for(race()), "shared-race line:/src/k.cu:2 line:/src/other.cu:7");
  for (const Finding& each : {race(), race(2, " a*\nb file:c "), Finding{FindingKind::kHang}}) {
    EXPECT_TRUE(suppresses(suppression_for(each), each));
    EXPECT_FALSE(suppresses(suppression_for(each), race(3)));
  }
}

TEST(Suppressions, ErrorsNameTheLine) {
  for (const char* line : {"shared-rase file:k", "hang", "hang:k.cu", "hang line:k.cu",
                           "hang line:5", "hang line:k.cu:0", "hang file:", "hang file:a file:b"}) {
    EXPECT_THAT(Suppressions().parse(std::string("#\n") + line, "known"),
                Optional(testing::StartsWith("known:2: ")))
        << line;
  }
  EXPECT_THAT(Suppressions().load("/"), Optional(HasSubstr("Is a directory")));
  EXPECT_THAT(Suppressions().load("/no/such/file"), Optional(HasSubstr("/no/such/file")));
}

TEST(Options, EveryTypeParses) {
  Options parsed;
  EXPECT_EQ(
      parse_options(":strict=1:schedule=0x10:suppressions='a:b':hang=0:shared_race=false:", parsed),
      std::nullopt);
  EXPECT_TRUE(parsed.strict);
  EXPECT_EQ(parsed.schedule, 16);
  EXPECT_EQ(parsed.suppressions, "a:b");
  EXPECT_FALSE(parsed.checks(FindingKind::kHang) || parsed.checks(FindingKind::kSharedRace));
  EXPECT_TRUE(parsed.checks(FindingKind::kGlobalRace));
  EXPECT_THAT(describe_options(), HasSubstr("  keep_going=0\n"));
}

TEST(Options, ErrorsNameTheKey) {
  for (const std::string text :
       {"strikt=1", "strict", "strict=2", "strict=", "schedule=-1", "hang=no",
        "schedule=18446744073709551616", "suppressions='a", "step_budget=0"}) {
    Options parsed;
    EXPECT_THAT(parse_options(text, parsed), Optional(HasSubstr(text.substr(0, text.find('=')))));
  }
}

TEST(HostStack, StartsAtTheCallersLineAndStopsAtTheTest) {
  const uint32_t line = __LINE__ + 1;
  for (const Stack& stack : {current_host_stack(), symbolize(record_host_trace())}) {
    ASSERT_EQ(stack.size(), 1);
    EXPECT_EQ(stack[0].line, line);
    EXPECT_THAT(stack[0].function, HasSubstr("TestBody"));
  }
}

TEST(HostStack, NamesLoseTheirTypes) {
  EXPECT_EQ(qualified_name("std::pair<int, int> ns::Type<a<b>>::f<2>(float*) const"),
            "ns::Type::f");
  EXPECT_EQ(qualified_name("(anonymous namespace)::g(int)"), "g");
  EXPECT_EQ(qualified_name("lib::operators::apply_operator_x(int)"),
            "lib::operators::apply_operator_x");
  EXPECT_EQ(qualified_name("Less::operator()(int, int)"), "Less::operator");
}

TEST(FaultAddress, DecodesEachFormOfOperand) {
  Registers registers{};
  for (size_t i = 0; i < registers.size(); ++i) registers[i] = (i + 1) << 16;
  const std::vector<std::pair<std::vector<uint8_t>, uint64_t>> rows{
      {{0x8b, 0x00}, 0x10000},                                   // mov (%rax), %eax
      {{0x41, 0x89, 0x45, 0xfc}, 0xdfffc},                       // mov %eax, -4(%r13)
      {{0xf3, 0x42, 0x0f, 0x10, 0x04, 0x83}, 0x280000},          // movss (%rbx,%r8,4), %xmm0
      {{0x0f, 0xb6, 0x81, 0x00, 0x80, 0xff, 0x7f}, 0x80018000},  // movzbl 0x7fff8000(%rcx), %eax
      {{0xc5, 0xfe, 0x6f, 0x06}, 0x70000},                       // vmovdqu (%rsi), %ymm0
      {{0xc4, 0xc1, 0x7e, 0x6f, 0x00}, 0x90000},                 // vmovdqu (%r8), %ymm0
      {{0x62, 0xe1, 0xfe, 0x48, 0x6f, 0x46, 0x01}, 0x70040},     // vmovdqu64 64(%rsi), %zmm16
      {{0xf3, 0xa4}, 0x80000},                                   // rep movsb
      {{0x8b, 0x05, 0, 0, 0, 0}, 0}};                            // mov (%rip), %eax
  for (const auto& [code, address] : rows) {
    EXPECT_EQ(operand_addresses(code.data(), registers)[0], address);
  }
}

}  // namespace
