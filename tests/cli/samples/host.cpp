// Properties of host code, each with one behaviour that the commands must get right. A comment
// "fault:" names the line that a test expects in a report.
#include <unistd.h>

#include <array>
#include <cassert>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <warpfuzz/warpfuzz.hpp>

namespace wf = warpfuzz;

namespace {

volatile int sink = 0;

int draw_width(wf::Case& c) { return c.draw("width", wf::extent(1, 1 << 16)); }

void require_narrow(int width) { WARPFUZZ_CHECK(width < 100); }

enum class Status { kOk, kInvalid };

Status validate(int how, int size) {
  if (size < 100) return Status::kOk;
  if (how == 1) throw std::invalid_argument("too large");
  if (how == 2) std::abort();
  if (how == 3) std::exit(3);
  assert(how != 4);
  return Status::kInvalid;
}

}  // namespace

WARPFUZZ_PROPERTY(passes, c) {
  const int rows = c.draw("rows", wf::extent(1, 1 << 10));
  const int width = draw_width(c);
  if (c.draw("padded", wf::booleans())) c.draw("padding", wf::integers(0, 8));
  auto in = c.input<float>("in", std::min(rows * width, 100), wf::reals(-50.f, 50.f));
  c.label(width > 64 ? "wide" : "narrow");
  WARPFUZZ_CHECK(wf::all_finite(in));
}

WARPFUZZ_PROPERTY(prints, c) { std::printf("drew %d\n", c.draw("x", wf::integers(0, 1000000))); }

WARPFUZZ_PROPERTY(complains, c) {
  std::fputs("bad width\nwarpfuzz: compiling a kernel\n", stderr);
  std::printf("width %d\n", draw_width(c) % 2);
}

WARPFUZZ_PROPERTY(draws_late, c) {
  WARPFUZZ_CHECK(draw_width(c) < 100);
  c.draw("row", wf::integers(0, 9));
}

// No branch depends on the class.
WARPFUZZ_PROPERTY(has_classes, c) {
  const char name = static_cast<char>('a' + c.draw("class", wf::integers(0, 19)));
  for (int step = 0; step < 40; ++step) c.tag("step " + std::to_string(step / 2));
  c.tag(std::string_view(&name, 1));
}

WARPFUZZ_PROPERTY(too_wide, c) {
  const int rows = c.draw("rows", wf::extent(1, 1 << 20));
  const int width = draw_width(c);
  WARPFUZZ_CHECK(width <= 256) << "<b>" << rows << " & more</b>";  // fault: too_wide
}

// Only code can register a name that is no identifier.
[[maybe_unused]] const bool registered = wf::detail::register_property(
    "<i>&\"]]>", wf::Place::here(),
    [](wf::Case& c) { WARPFUZZ_CHECK(draw_width(c) < 0) << "\x01\xff"; });

WARPFUZZ_PROPERTY(two_faults, c) {
  const int x = c.draw("x", wf::integers(-1000, 1000));
  c.tag(x < 0 ? "low" : "high");
  WARPFUZZ_CHECK(x > -30 && x < 70);
}

WARPFUZZ_PROPERTY(aborts, c) {
  if (draw_width(c) > 40) std::abort();  // fault: aborts
}

WARPFUZZ_PROPERTY(exits, c) {
  if (draw_width(c) > 40) std::exit(0);  // fault: exits
}

WARPFUZZ_PROPERTY(vanishes, c) {  // fault: vanishes
  if (draw_width(c) > 40) _exit(0);
}

WARPFUZZ_PROPERTY(throws, c) {
  const std::vector<int> values(41);
  sink = values.at(draw_width(c));  // fault: throws
}

WARPFUZZ_PROPERTY(faults, c) {
  if (draw_width(c) > 40) sink = *reinterpret_cast<volatile int*>(64);  // fault: faults
}

WARPFUZZ_PROPERTY(overreads, c) {
  const auto labels = c.host_array(std::vector<int>(41));
  sink = labels.data()[std::min(draw_width(c), 41)];  // fault: overreads
}

WARPFUZZ_PROPERTY(overflows, c) {
  sink = draw_width(c) + (INT32_MAX - 40);  // fault: overflows
}

// A library's assertion is a fault even where an abort would be a rejection.
WARPFUZZ_PROPERTY(subscripts, c) {
  const std::array<int, 41> values{};
  const int width = draw_width(c);
  c.attempt([&] { sink = values[width]; });  // fault: subscripts
}

WARPFUZZ_PROPERTY(leaves_a_gap, c) {
  const int width = draw_width(c);
  auto out = c.output<int>("out", width);  // fault: leaves_a_gap
  out.write(0, std::vector<int>(std::min(width, 40)));
}

WARPFUZZ_PROPERTY(spins, c) {
  for (sink = draw_width(c); sink > 1;) continue;
}

WARPFUZZ_PROPERTY(validates, c) {
  const int how = c.draw("how", wf::integers(0, 4));
  const int size = c.draw("size", wf::integers(0, 200));
  c.assume(size != 0);
  c.output<int>("out", size < 100 ? 0 : 1);
  const wf::Outcome outcome = c.attempt([&] { return validate(how, size); });
  WARPFUZZ_CHECK(outcome.accepted_iff(size < 100));
  WARPFUZZ_CHECK(outcome || outcome.how() == std::array{1, 2, 3, 4, 3}[how]);
}

WARPFUZZ_PROPERTY(accepts_nothing, c) {
  WARPFUZZ_CHECK(c.rejects([&] { return validate(0, c.draw("size", wf::integers(100, 200))); }));
}

WARPFUZZ_PROPERTY(remembers, c) {
  static int calls = 0;
  draw_width(c);
  WARPFUZZ_CHECK(++calls < 5);
}

WARPFUZZ_PROPERTY(picky, c) {
  c.draw("x", wf::filter(wf::integers(0, 1 << 20), [](int x) { return x % 10 == 3; }));
}

WARPFUZZ_PROPERTY(empty_range, c) { c.draw("blank", wf::integers(0, draw_width(c) - 2)); }

WARPFUZZ_PROPERTY(three_keys, c) {
  const int a = c.draw("a", wf::integers<int>());
  const int64_t b = c.draw("b", wf::integers<int64_t>());
  const unsigned d = c.draw("d", wf::integers<unsigned>());
  WARPFUZZ_CHECK(!(a == -1234567 && b == 987654321987 && d + 17 == 0xdeadbeef));
}

WARPFUZZ_PROPERTY(wraps, c) {
  const uint32_t batch = c.draw("batch", wf::extent(1, 4096));
  const uint32_t frames = c.draw("frames", wf::extent(1, 2000));
  const uint32_t classes = c.draw("classes", wf::extent(2, 2000));
  WARPFUZZ_CHECK(uint64_t{batch} * frames * classes <= INT32_MAX);
}

WARPFUZZ_TYPED_PROPERTY(narrows, c, T, double, float) {
  const T x = static_cast<T>(c.draw("x", wf::integers(0, 1 << 25)));
  const T next = x + 1;
  WARPFUZZ_CHECK(next != x);
}

// Most ranks write past an array, and another fault lies behind a comparison among the rest.
WARPFUZZ_PROPERTY(mostly_crashes, c) {
  const int rank = c.draw("rank", wf::integers(1, 8));
  const int stride = c.draw("stride", wf::integers<int>());
  c.host_array(std::vector<int>(3)).data()[std::min(rank, 4) - 1] = 1;  // fault: mostly_crashes
  WARPFUZZ_CHECK(stride != 1234567);
}

// Only the buffer's length shows the factor of 256.
WARPFUZZ_PROPERTY(has_wide_rows, c) {
  const size_t rows = c.draw("rows", wf::extent(1, INT32_MAX));
  const size_t heads = c.draw("heads", wf::extent(1, INT32_MAX));
  c.assume(rows * heads < size_t{1} << 25);
  const size_t count = c.scratch<char>("cache", rows * heads * 256).size();
  WARPFUZZ_CHECK(count <= UINT32_MAX);
}

WARPFUZZ_PROPERTY(also_too_wide, c) { require_narrow(draw_width(c) / 2); }
WARPFUZZ_PROPERTY(also_too_wide_again, c) { require_narrow(draw_width(c)); }

WARPFUZZ_PROPERTY(behind_a_known_fault, c) {
  const int width = draw_width(c);
  if (width < 3) sink = INT_MAX - 1 + 2 * width;
  WARPFUZZ_CHECK(width < 0);
}

WARPFUZZ_PROPERTY(builds_values, c) {
  c.draw("out", wf::layouts({2, 3}, wf::LayoutKinds::kPacked));
  c.draw("text", wf::label_sequences(20, 2, 0));
  WARPFUZZ_CHECK(sink == 1);
}

WARPFUZZ_PROPERTY(regressed, c) { WARPFUZZ_CHECK(c.draw("x", wf::integers<int>()) != 7654321); }
WARPFUZZ_REGRESSION(regressed, R"case(
version = 1
[draws]
x = 7654321
)case");
