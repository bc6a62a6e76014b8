// What the public headers ask of the engine library. Not for use in properties.
// No standard library type crosses this boundary.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// For loops over bulk data, which would otherwise be slow and count as the library's coverage.
#if defined(__clang__) && __clang_major__ >= 13 && !defined(__NVCC__)
#define WARPFUZZ_DETAIL_UNINSTRUMENTED \
  __attribute__((no_sanitize("address", "undefined", "coverage")))
#else
#define WARPFUZZ_DETAIL_UNINSTRUMENTED
#endif
#define WARPFUZZ_DETAIL_INLINE __attribute__((always_inline))

namespace warpfuzz {

class Case;

// Borrowed text, from a literal, a std::string or a std::string_view.
struct Text {
  Text() = default;
  Text(const char* text) : data(text), size(__builtin_strlen(text)) {}
  Text(const std::string& text) : data(text.data()), size(text.size()) {}
  Text(std::string_view text) : data(text.data()), size(text.size()) {}
  std::string_view view() const { return {data, size}; }

  const char* data = "";
  size_t size = 0;
};

// Where a call was written. As a default argument it is the caller's place.
struct Place {
  static Place here(const char* file = __builtin_FILE(), unsigned line = __builtin_LINE()) {
    return {file, line};
  }

  const char* file;
  unsigned line;
};

namespace detail {

enum class Type : uint8_t { kSigned, kUnsigned, kBool, kFloat, kDouble };
// A kShrinkStep picks one of the ways in which a value shrinks itself, counted from 1. Zero, which
// it is in every new case, picks none. Another step is drawn after it only if there is such a way.
enum RangeFlags : uint8_t { kExtent = 1, kNan = 2, kInfinities = 4, kShrinkStep = 8 };

// A closed range. Values travel as 64 bits: integers extended by their sign, floats bit for bit.
struct Range {
  Type type;
  uint8_t flags;
  uint64_t low;
  uint64_t high;
};

// How many elements a buffer has, and what it holds at first.
struct Contents {
  size_t count;
  // Writes `count` elements, the first of which has index `first`. Null leaves them unwritten.
  // `bits` holds a drawn value for each if `range` is set.
  void (*make)(const void* maker, size_t first, size_t count, const uint64_t* bits, void* elements);
  void* maker;  // The engine owns it from the call on.
  void (*destroy)(void* maker);
  const Range* range;
  bool is_verbatim = false;  // Each element is the low bytes of its drawn value.
};

struct Element {
  size_t bytes;
  size_t padding;  // The longest run of bytes that a whole write may leave out.
};

struct Attempt {
  enum How : uint8_t { kReturned, kThrew, kAborted, kExited };
  How how;
  const char* reason;  // Valid until the next attempt.
};

// Whether a NaN or an infinity failed a check, and where it is if that is in device memory.
struct NonFinite {
  bool found = false;
  const void* element = nullptr;
};

// Both are valid until the next call.
struct OtherLanesResult {
  Text bytes;
  Text problem;
};

// Gets a run of elements, copied to the host. Returns false to stop.
using Visitor = bool (*)(void* context, size_t first, size_t count, const void* elements);

class Chooser;

#pragma GCC visibility push(default)

uint64_t draw_number(Chooser& chooser, Text name, const Range& range);
// These two return an index. The case file shows the value or the name at that index.
size_t draw_listed(Chooser& chooser, Text name, Type type, const uint64_t* values, size_t count);
size_t draw_named(Chooser& chooser, Text name, const Text* names, size_t count);
void open_group(Chooser& chooser, Text name);
size_t open_list(Chooser& chooser, Text name, size_t min_size, size_t max_size);
void close_scope(Chooser& chooser);
// A filter marks its start, then reports each try. After a failed one the draws since the mark are
// forgotten, or the case is discarded.
size_t filter_start(Chooser& chooser);
void filter_tried(Chooser& chooser, Text name, size_t start, int tries, bool passed);
void draw_data(Chooser& chooser, Text name, const Contents& contents, Element element, void* to);
// Discards the case unless the host can hold that many elements.
void require_host_room(size_t count, size_t element_bytes);

void* device_buffer(Chooser& chooser, Text name, const Contents& contents, Element element);
void* case_stream();
void* host_buffer(const void* elements, size_t bytes);
void expect_written(const void* buffer, size_t first, size_t count, Place place);
void guard_elements(const void* buffer, size_t first, size_t count);
void carve_elements(const void* buffer, Text name, size_t first, size_t count);
// `show` writes an element as text, for a report.
void check_each_write(const void* buffer, const Contents& expected,
                      void (*show)(const void* element, char* text, size_t room));
// Ends the case unless these elements can be copied to the host.
void prepare_to_read(const void* buffer, size_t first, size_t count);
void read_elements(const void* buffer, size_t first, size_t count, void* to);
void write_elements(void* buffer, size_t first, size_t count, const void* from);
void visit_elements(const void* buffer, Visitor visitor, void* context);
// True if the GPU itself has looked at these floats or doubles, and found them all finite.
bool is_known_finite(const void* buffer);

Attempt attempt(void (*call)(void* context), void* context);
void count_attempt(bool accepted);
[[noreturn]] void end_case();
[[noreturn]] void discard_case();
// Gives the case up as not judged, and has the run say so.
[[noreturn]] void exceed_case_limits();
[[noreturn]] void fail_check(Place place, Text condition, Text explanation, NonFinite cause);
// Ends the run with exit status 2: the property itself is wrong.
[[noreturn]] void misuse(Text message);
void set_tag(Text tag);
void add_label(Text label);
void add_note(Text note);
// A report shows what a domain built from its draws, if they do not make that plain.
struct Part {
  const char* name;
  const int64_t* numbers;  // The first kShownNumbers, at least.
  size_t count;
};
inline constexpr size_t kShownNumbers = 16;
void show_built(Text draw, const Part* parts, size_t count);
void show_value(Text draw, Text value);
// The same for a remark, which is made once however often the name is drawn.
void explain_draw(Text draw, Text remark);
void set_schedule(uint64_t seed);
OtherLanesResult result_with_other_lanes(const void* result, size_t bytes);
unsigned target_lanes();
const char* target_name();

bool register_property(const char* name, Place place, void (*body)(Case&));
bool register_regression(const char* property, Place place, const char* text);

#pragma GCC visibility pop

}  // namespace detail
}  // namespace warpfuzz
