// How the lists of the fidelity suite state a case. Each list is read twice, with CASE defined
// once to describe it and once to run it on the operands a, b, c and d, giving `result`.
#pragma once

#include <cstdint>

#include "operands.hpp"

// A type is its kind of operand, its type in C++ and its constraint in an asm statement.
// PTX gets a float as bits, so that the very NaN is compared.
// clang-format off
#define NONE_(pick) pick(kNone, uint32_t, "r")
#define I16_(pick) pick(kI16, uint16_t, "h")
#define I32_(pick) pick(kI32, uint32_t, "r")
#define I64_(pick) pick(kI64, uint64_t, "l")
#define INT_(pick) pick(kI32, int, "r")
#define LONG_(pick) pick(kI64, long long, "l")
#define COUNT_(pick) pick(kCount, uint32_t, "r")
#define BIT_(pick) pick(kBit, int, "r")
#define F16_(pick) pick(kF16, uint16_t, "h")
#define F16X2_(pick) pick(kF16, uint32_t, "r")
#define BF16_(pick) pick(kBF16, uint16_t, "h")
#define BF16X2_(pick) pick(kBF16, uint32_t, "r")
#define F32_(pick) pick(kRawF32, uint32_t, "r")
#define F64_(pick) pick(kF64, double, "d")
#define FLOAT_(pick) pick(kF32, float, "f")
#define HALF_(pick) pick(kF16, __half, "")
#define HALF2_(pick) pick(kF16, __half2, "")
#define BRAIN_(pick) pick(kBF16, __nv_bfloat16, "")
#define BRAIN2_(pick) pick(kBF16, __nv_bfloat162, "")
#define PICK_KIND(kind, type, constraint) kind
#define PICK_TYPE(kind, type, constraint) type
#define PICK_CONSTRAINT(kind, type, constraint) constraint
#define KIND(T) T##_(PICK_KIND)
#define TYPE(T) T##_(PICK_TYPE)
#define VALUE(T, bits) from_bits<TYPE(T)>(bits)
#define INPUT(T, bits) T##_(PICK_CONSTRAINT)(VALUE(T, bits))

// An error is EXACT, or so many units in the last place, or else a difference of `absolute`.
#define EXACT 0, 0
#define ULPS(units) units, 0
#define WITHIN(units, absolute) units, absolute

#define ASM(name, text, R, A, B, C, D, ...)                                                   \
  CASE(name, R, A, B, C, D, (__VA_ARGS__), TYPE(R) r;                                         \
       asm(text : "=" R##_(PICK_CONSTRAINT)(r) : INPUT(A, a), INPUT(B, b), INPUT(C, c), INPUT(D, d)); \
       result = to_bits(r))
#define PTX1(name, R, A) ASM(name, name " %0, %1;", R, A, NONE, NONE, NONE, EXACT)
#define PTX2(name, R, A, B) ASM(name, name " %0, %1, %2;", R, A, B, NONE, NONE, EXACT)
#define PTX3(name, R, A, B, C) ASM(name, name " %0, %1, %2, %3;", R, A, B, C, NONE, EXACT)
#define PTX4(name, R, A, B, C, D) ASM(name, name " %0, %1, %2, %3, %4;", R, A, B, C, D, EXACT)
#define APPROX(name, T, ...) ASM(name, name " %0, %1;", T, T, NONE, NONE, NONE, __VA_ARGS__)
#define BLOCK(name, R, A, B, C, text) ASM(name, "{" text "}", R, A, B, C, NONE, EXACT)

// The expression knows its operands as x, y and z.
#define EXPRESSION(name, R, A, B, C, expression, ...)                                   \
  CASE(name, R, A, B, C, NONE, (__VA_ARGS__), [[maybe_unused]] const auto x = VALUE(A, a); \
       [[maybe_unused]] const auto y = VALUE(B, b); [[maybe_unused]] const auto z = VALUE(C, c); \
       result = to_bits(static_cast<TYPE(R)>(expression)))
#define CALL1(f, R, A) EXPRESSION(#f, R, A, NONE, NONE, f(x), EXACT)
#define CALL2(f, R, A, B) EXPRESSION(#f, R, A, B, NONE, f(x, y), EXACT)
#define CALL3(f, R, A, B, C) EXPRESSION(#f, R, A, B, C, f(x, y, z), EXACT)
// clang-format on

namespace fidelity {

template <class T>
__host__ __device__ T from_bits(uint64_t bits) {
  T value;
  memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

template <class T>
__device__ uint64_t to_bits(T value) {
  uint64_t bits = 0;
  memcpy(&bits, static_cast<const void*>(&value), sizeof value);
  return bits;
}

}  // namespace fidelity
