// Half precision must give the exact answer, on the host and in a kernel. This builds as HIP and,
// with -x cuda, as CUDA.
#include "half/half.hpp"

#include <cmath>
#include <cstdint>
#include <vector>
#include <warpfuzz/warpfuzz.hpp>

namespace wf = warpfuzz;
namespace fp16 = kernels::half;

namespace {

template <class Function, class In>
__global__ void apply(Function function, const In* in, uint32_t* out, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = function(in[i]);
}

// Checks a function with results of up to 32 bits against `exact`, on both sides.
template <class Function, class In, class Exact>
void check_both_sides(wf::Case& c, const char* name, const std::vector<In>& inputs,
                      Function function, Exact exact) {
  constexpr unsigned kBlock = 64;
  const auto count = static_cast<unsigned>(inputs.size());
  const auto out = c.output<uint32_t>("out", count);
  apply<<<count / kBlock + 1, kBlock>>>(function, c.upload("in", inputs).data(), out.data(), count);
  const std::vector<uint32_t> on_device = out.read();
  c.tag(name);
  for (unsigned i = 0; i < count; ++i) {
    const uint32_t expected = exact(inputs[i]);
    WARPFUZZ_CHECK(wf::equal(function(inputs[i]), expected)) << "on the host, for " << inputs[i];
    WARPFUZZ_CHECK(wf::equal(on_device[i], expected)) << "on the device, for " << inputs[i];
  }
  c.tag("");
}

// Vendors differ in the bits of the NaNs that they make, so all of them compare as this.
constexpr uint32_t kAnyNan = UINT32_MAX;

__host__ __device__ uint32_t comparable(__half value) {
  const uint32_t bits = fp16::to_bits(value);
  return (bits & 0x7fff) > 0x7c00 ? kAnyNan : bits;
}

__host__ __device__ uint32_t comparable(float value) {
  uint32_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return (bits & 0x7fffffff) > 0x7f800000 ? kAnyNan : bits;
}

uint32_t rounded(double value) { return std::isnan(value) ? kAnyNan : wf::Half(value).bits(); }
float value_of(uint32_t bits) { return wf::Half::from_bits(static_cast<uint16_t>(bits)); }

struct Widen {
  __host__ __device__ uint32_t operator()(uint16_t bits) const {
    return comparable(fp16::to_float(fp16::from_bits(bits)));
  }
};

struct Narrow {
  __host__ __device__ uint32_t operator()(float value) const {
    return comparable(fp16::from_float(value));
  }
};

struct Classify {
  __host__ __device__ uint32_t operator()(uint16_t bits) const {
    return static_cast<uint32_t>(fp16::classify(fp16::from_bits(bits)));
  }
};

fp16::Class exact_class(float value) {
  if (std::isnan(value)) return fp16::Class::kNan;
  if (std::isinf(value)) return fp16::Class::kInfinite;
  if (value == 0) return fp16::Class::kZero;
  return std::abs(value) < 0x1p-14F ? fp16::Class::kSubnormal : fp16::Class::kNormal;
}

// Takes two halves in one word.
struct Calculate {
  char operation;

  __host__ __device__ uint32_t operator()(uint32_t pair) const {
    const __half a = fp16::from_bits(pair >> 16);
    const __half b = fp16::from_bits(pair & 0xffff);
    switch (operation) {
      case '+': return comparable(fp16::add(a, b));
      case '-': return comparable(fp16::subtract(a, b));
      case '*': return comparable(fp16::multiply(a, b));
      case '/': return comparable(fp16::divide(a, b));
      default: return fp16::less(a, b) ? 1 : 0;
    }
  }

  // A double holds each sum and product exactly, and each quotient closely enough to round right.
  uint32_t exact(uint32_t pair) const {
    const double a = value_of(pair >> 16);
    const double b = value_of(pair & 0xffff);
    switch (operation) {
      case '+': return rounded(a + b);
      case '-': return rounded(a - b);
      case '*': return rounded(a * b);
      case '/': return rounded(a / b);
      default: return a < b ? 1 : 0;
    }
  }
};

// The build defines HALF_FROM_RAW_IS_CONSTEXPR where the vendor's headers allow it.
#ifdef HALF_FROM_RAW_IS_CONSTEXPR
using Constant = __half;
#else
using Constant = __half_raw;
#endif

struct ConstantBits {
  __host__ __device__ uint32_t operator()(int which) const {
    constexpr Constant kTwo(fp16::two());
    constexpr Constant kPi(fp16::pi());
    constexpr Constant kInfinity(fp16::infinity());
    return fp16::to_bits(which == 0 ? kTwo : which == 1 ? kPi : kInfinity);
  }
};

}  // namespace

// Each case takes one function through all 65,536 patterns.
WARPFUZZ_PROPERTY(half_patterns_are_exact, c) {
  std::vector<uint16_t> patterns(1 << 16);
  for (size_t i = 0; i < patterns.size(); ++i) patterns[i] = static_cast<uint16_t>(i);
  const std::string_view function =
      c.draw("function", wf::element_of({"widen", "classify", "narrow", "narrow_ties"}));
  if (function == "widen") {
    check_both_sides(c, "widen", patterns, Widen(),
                     [](uint16_t bits) { return comparable(value_of(bits)); });
  } else if (function == "classify") {
    check_both_sides(c, "classify", patterns, Classify(), [](uint16_t bits) {
      return static_cast<uint32_t>(exact_class(value_of(bits)));
    });
  } else {
    const uint32_t neighbour = function == "narrow_ties" ? 1 : 0;
    std::vector<float> values(patterns.size());
    for (const uint16_t bits : patterns)
      values[bits] = (value_of(bits) + value_of(bits + neighbour)) / 2;
    check_both_sides(c, "narrow", values, Narrow(), rounded);
  }
}

WARPFUZZ_PROPERTY(half_rounds_any_float, c) {
  const auto floats =
      c.draw("any_size", wf::booleans()) ? wf::reals<float>() : wf::reals(-7e4F, 7e4F);
  const int count = c.draw("count", wf::extent(1, 256));
  check_both_sides(c, "narrow",
                   c.values<float>("values", count, floats.with_nan().with_infinities()), Narrow(),
                   rounded);
}

WARPFUZZ_PROPERTY(half_arithmetic_is_exact, c) {
  const char* operation = c.draw("operation", wf::element_of({"+", "-", "*", "/", "<"}));
  const Calculate calculate{operation[0]};
  const int count = c.draw("count", wf::extent(1, 256));
  std::vector<uint32_t> pairs = c.values<uint32_t>("a", count, wf::integers<uint16_t>());
  const std::vector<uint32_t> b = c.values<uint32_t>("b", count, wf::integers<uint16_t>());
  for (int i = 0; i < count; ++i) pairs[i] = pairs[i] << 16 | b[i];
  check_both_sides(c, operation, pairs, calculate,
                   [&](uint32_t pair) { return calculate.exact(pair); });
}

WARPFUZZ_PROPERTY(half_constants_keep_their_bits, c) {
  const int which = c.draw("constant", wf::named<int>({{"two", 0}, {"pi", 1}, {"infinity", 2}}));
  const double values[] = {2, std::acos(-1.0), INFINITY};
  check_both_sides(c, "constant", std::vector{which}, ConstantBits(),
                   [&](int i) { return rounded(values[i]); });
}
