// AMD's arithmetic in inline assembly, on values worked out from the ISA manual's definitions.
#include "harness.hpp"

namespace {

using Floats = float __attribute__((ext_vector_type(2)));

// The destination starts as `old`. The operands after it are %1, %2 and %3.
// NOLINTBEGIN(bugprone-macro-parentheses): asm takes a bare literal.
#define RESULT(text, old, a, b, c)                     \
  ({                                                   \
    auto result = old;                                 \
    asm(text : "+v"(result) : "v"(a), "v"(b), "v"(c)); \
    result;                                            \
  })
// NOLINTEND(bugprone-macro-parentheses)
#define OF_1(mnemonic, a) RESULT(mnemonic " %0, %1", a, a, 0, 0)
#define OF_2(mnemonic, a, b) RESULT(mnemonic " %0, %1, %2", a, a, b, 0)
#define OF_3(mnemonic, a, b, c) RESULT(mnemonic " %0, %1, %2, %3", c, a, b, c)

__global__ void reals() {
  DEVICE_CHECK(OF_1("v_rcp_f32", 4.F) == .25F && OF_1("v_rsq_f32", 4.F) == .5F);
  DEVICE_CHECK(OF_1("v_sqrt_f32", 9.F) == 3 && OF_1("v_exp_f32_e32", 3.F) == 8);
  DEVICE_CHECK(OF_1("v_log_f32", 8.F) == 3 && OF_2("v_add_f32", 2.F, 3.F) == 5);
  DEVICE_CHECK(OF_2("v_sub_f32", 2.F, 3.F) == -1 && OF_2("v_mul_f32_e64", 2.F, 3.F) == 6);
  DEVICE_CHECK(OF_2("v_min_f32", NAN, 3.F) == 3 && OF_2("v_max_f32", 2.F, 3.F) == 3);
  DEVICE_CHECK(OF_3("v_min3_f32", 2.F, 3.F, 1.F) == 1 && OF_3("v_max3_f32", 2.F, 3.F, 4.F) == 4);
  DEVICE_CHECK(OF_3("v_med3_f32", 9.F, 3.F, 4.F) == 4);
  DEVICE_CHECK(OF_3("v_fma_f32", 4097.F, 4097.F, -16785408.F) == 1);
  DEVICE_CHECK(RESULT("v_fmac_f32 %0, %1, %2", 10.F, 2.F, 3.F, 0) == 16);
  DEVICE_CHECK(RESULT("v_mul_f32 %0, -0.5, %1\n v_add_f32 %0, 0x40000000, %0", 0.F, 3.F, 0, 0) ==
               .5F);
}

__global__ void integers() {
  DEVICE_CHECK(OF_2("v_add_u32", ~0U, 3) == 2 && OF_2("v_sub_u32", 2, 3) == -1);
  DEVICE_CHECK(OF_3("v_add3_u32", 1, 2, 4) == 7 && OF_3("v_and_or_b32", 6, 3, 8) == 10);
  DEVICE_CHECK(OF_2("v_and_b32", 6, 3) == 2 && OF_2("v_or_b32", 6, 3) == 7);
  DEVICE_CHECK(OF_2("v_xor_b32", 6, 3) == 5 && OF_2("v_lshlrev_b32", 33, 5) == 10);
  DEVICE_CHECK(OF_2("v_lshrrev_b32", 28, -1) == 15 && OF_3("v_bfe_u32", 0xabcd, 4, 8) == 0xbc);
  DEVICE_CHECK(OF_3("v_perm_b32", 0x11223344, 0x55667788, 0x0c000407) == 0x00884411);
}

__global__ void packed() {
  const Floats a{2, 3}, b{5, 7};
  const auto is = [](Floats pair, float low, float high) {
    return pair.x == low && pair.y == high;
  };
  DEVICE_CHECK(is(OF_2("v_pk_add_f32", a, b), 7, 10) && is(OF_2("v_pk_mul_f32", a, b), 10, 21));
  DEVICE_CHECK(is(OF_3("v_pk_fma_f32", a, b, a), 12, 24));
  constexpr uint32_t kOneTwo = 0x40003c00, kThreeFour = 0x44004200;
  DEVICE_CHECK(OF_2("v_pk_add_f16", kOneTwo, kThreeFour) == 0x46004400);
  DEVICE_CHECK(OF_2("v_pk_mul_f16", kOneTwo, kThreeFour) == 0x48004200);
  DEVICE_CHECK(OF_3("v_pk_fma_f16", kOneTwo, kThreeFour, kOneTwo) == 0x49004400);
  DEVICE_CHECK(OF_3("v_dot2_f32_f16", kOneTwo, kThreeFour, .5F) == 11.5F);
  DEVICE_CHECK(RESULT("v_dot2c_f32_f16 %0, %1, %2", .5F, kOneTwo, kThreeFour, 0) == 11.5F);
  DEVICE_CHECK(RESULT("v_cvt_pkrtz_f16_f32 %0, %1, %2", 0U, 1.0009F, 2.F, 0) == kOneTwo);
#ifdef __gfx942__
  DEVICE_CHECK(RESULT("v_cvt_pk_fp8_f32 %0, %1, %2", ~0U, 1.F, 2.F, 0) == 0xffff4840);
  // The half that the instruction keeps may be unwritten.
  uint32_t pair;
  asm("v_cvt_pk_bf8_f32 %0, %1, %2" : "=v"(pair) : "v"(1.F), "v"(2.F));
  DEVICE_CHECK(static_cast<uint16_t>(pair) == 0x4440);
#endif
}

__global__ void across_lanes() {
  const int lane = static_cast<int>(threadIdx.x);
  const bool is_first = lane % 16 == 0;
#define ADDED(modifiers) RESULT("v_add_u32 %0, %1, %2 " modifiers, -1, lane, 100, 0)
  DEVICE_CHECK(ADDED("quad_perm:[1, 0, 3, 2]") == 100 + (lane ^ 1));
  DEVICE_CHECK(ADDED("row_mirror row_mask:0xf bank_mask:0xf") == 100 + (lane ^ 15));
  DEVICE_CHECK(ADDED("row_shr:1") == (is_first ? -1 : 99 + lane));
  DEVICE_CHECK(ADDED("row_shr:1 bound_ctrl:1") == (is_first ? 100 : 99 + lane));
#ifdef __gfx1100__
  DEVICE_CHECK(ADDED("row_shr:1 bound_ctrl:0") == (is_first ? -1 : 99 + lane));
#else
  DEVICE_CHECK(ADDED("row_shr:1 bound_ctrl:0") == (is_first ? 100 : 99 + lane));
#endif
  DEVICE_CHECK(ADDED("row_ror:4 row_mask:0x2 bank_mask:0x1 bound_ctrl:1") ==
               (lane / 4 == 4 ? 112 + lane : -1));
  DEVICE_CHECK(RESULT("v_mov_b32_dpp %0, %1 row_half_mirror", -1, lane, 0, 0) == (lane ^ 7));
}

}  // namespace

int main() {
  reals<<<1, 1>>>();
  integers<<<1, 1>>>();
  packed<<<1, 1>>>();
  across_lanes<<<1, 32>>>();
  finish("the kernels");
  std::puts("passed");
}
