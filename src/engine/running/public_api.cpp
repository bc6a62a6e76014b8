// The functions behind the public headers, thin over the chooser and the runner.
#include <algorithm>
#include <memory>

#include "engine/running/runner.hpp"
#include "engine/running/sampler.hpp"
#include "findings/reporter.hpp"
#include "support/text.hpp"

namespace warpfuzz::detail {

using namespace engine;

namespace {

// A vector of more is slow to fill, and with its copies passes libFuzzer's default limit of 2 GiB.
constexpr size_t kMaxHostBytes = 256 << 20;

Runner& runner() {
  Runner* active = Runner::active();
  if (active == nullptr)
    findings::usage_error("buffers and checks can only be used inside a property");
  return *active;
}

DeviceBuffer& buffer_at(const void* start, size_t first, size_t count) {
  DeviceBuffer* buffer = runner().buffers().find(start);
  if (buffer == nullptr) runner().misuse("a buffer of an earlier case was used");
  if (first > buffer->count || count > buffer->count - first) {
    runner().misuse(counted(count, "element") + " from index " + std::to_string(first) +
                    " do not lie in " + in_quotes(buffer->name) + ", which has " +
                    std::to_string(buffer->count));
  }
  return *buffer;
}

}  // namespace

uint64_t draw_number(Chooser& chooser, Text name, const Range& range) {
  return chooser.number(name.view(), range);
}
size_t draw_listed(Chooser& chooser, Text name, Type type, const uint64_t* values, size_t count) {
  return chooser.listed(name.view(), type, {values, count});
}
size_t draw_named(Chooser& chooser, Text name, const Text* names, size_t count) {
  return chooser.named(name.view(), {names, count});
}
void open_group(Chooser& chooser, Text name) { chooser.open_group(name.view()); }
size_t open_list(Chooser& chooser, Text name, size_t min_size, size_t max_size) {
  return chooser.open_list(name.view(), min_size, max_size);
}
void close_scope(Chooser& chooser) { chooser.close_scope(); }
size_t filter_start(Chooser& chooser) { return chooser.filter_start(); }
void filter_tried(Chooser& chooser, Text name, size_t start, int tries, bool passed) {
  chooser.filter_tried(name.view(), start, tries, passed);
}

void draw_data(Chooser& chooser, Text name, const Contents& contents, Element element, void* to) {
  ElementMaker maker(contents, element.bytes);
  maker.draw(chooser, name.view());
  maker.make(0, contents.count, to);
}

void require_host_room(size_t count, size_t element_bytes) {
  const bool fits = count <= kMaxHostBytes / element_bytes;
  if (CaseControl* sampler = active_sampler()) {
    if (!fits) sampler->discard();
    return;
  }
  if (!fits) {
    runner().journal().sampled ? runner().end_unjudged() : runner().end_case(Ending::kTooLarge);
  }
  runner().journal().buffer_bytes += count * element_bytes;
}

void* device_buffer(Chooser& /*chooser*/, Text name, const Contents& contents, Element element) {
  const DeviceBuffer* buffer = runner().buffers().add_device(name.view(), contents.count, element);
  if (buffer == nullptr) {
    if (contents.destroy != nullptr) contents.destroy(contents.maker);
    runner().discard();
  }
  runner().fill_buffer(buffer->start, name.view(), contents, element.bytes);
  return buffer->start;
}

void* case_stream() { return runner().gpu().case_stream(); }

void* host_buffer(const void* elements, size_t bytes) {
  void* copy = runner().buffers().add_host(elements, bytes);
  if (copy == nullptr) runner().end_case(Ending::kTooLarge);
  return copy;
}

void expect_written(const void* buffer, size_t first, size_t count, Place place) {
  auto& expected = buffer_at(buffer, first, count).expected;
  if (!expected.empty() && expected.back().end == first &&
      expected.back().place.line == place.line) {
    expected.back().end += count;
  } else {
    expected.push_back({first, first + count, place});
  }
}

void guard_elements(const void* buffer, size_t first, size_t count) {
  const DeviceBuffer& found = buffer_at(buffer, first, count);
  if (count > 0) runner().gpu().guard(found.at(first), count * found.element.bytes);
}

void carve_elements(const void* buffer, Text name, size_t first, size_t count) {
  const DeviceBuffer& found = buffer_at(buffer, first, count);
  if (runner().gpu().carve(found.at(first), count * found.element.bytes, name.view())) return;
  runner().misuse("the part " + in_quotes(name.view()) + " overlaps another of " +
                  in_quotes(found.name));
}

void check_each_write(const void* buffer, const Contents& expected,
                      void (*show)(const void*, char*, size_t)) {
  DeviceBuffer& found = buffer_at(buffer, 0, 0);
  const auto maker = std::make_shared<ElementMaker>(expected, found.element.bytes);
  const Expectation expectation{
      found.element.bytes,
      [maker](size_t offset, std::span<std::byte> bytes) { maker->make_bytes(offset, bytes); },
      [show](const std::byte* element) {
        char text[256];
        show(element, text, sizeof text);
        return std::string(text);
      }};
  if (!runner().gpu().check_each_write(found.start, expectation)) found.to_compare = expectation;
}

void prepare_to_read(const void* buffer, size_t first, size_t count) {
  DeviceBuffer& found = buffer_at(buffer, first, count);
  runner().check_written(found, first, first + count);
  if (!runner().buffers().is_known(found, first, count)) runner().end_unjudged();
  require_host_room(count, found.element.bytes);
}

void read_elements(const void* buffer, size_t first, size_t count, void* to) {
  DeviceBuffer& found = buffer_at(buffer, first, count);
  runner().check_written(found, first, first + count);
  if (count > 0) runner().gpu().copy(to, found.at(first), count * found.element.bytes);
}

void write_elements(void* buffer, size_t first, size_t count, const void* from) {
  const DeviceBuffer& found = buffer_at(buffer, first, count);
  if (count > 0) runner().gpu().copy(found.at(first), from, count * found.element.bytes);
}

void visit_elements(const void* buffer, Visitor visitor, void* context) {
  constexpr size_t kRunBytes = 1 << 16;
  DeviceBuffer& found = buffer_at(buffer, 0, 0);
  runner().check_written(found, 0, found.count);
  const size_t size = found.element.bytes, count = found.count;
  const size_t longest = std::min(count, std::max<size_t>(kRunBytes / size, 1));
  std::vector<AlignedBytes> run(longest * size / sizeof(AlignedBytes) + 1);
  runner().journal().not_judged |= !runner().buffers().is_known(found, 0, count);
  for (const ByteRange known : runner().gpu().known_ranges(buffer, count * size)) {
    for (size_t first = (known.begin + size - 1) / size; first < known.end / size;
         first += longest) {
      const size_t length = std::min(longest, known.end / size - first);
      runner().gpu().copy(run.data(), static_cast<const std::byte*>(buffer) + first * size,
                          length * size);
      if (!visitor(context, first, length, run.data())) return;
    }
  }
}

bool is_known_finite(const void* buffer) {
  DeviceBuffer& found = buffer_at(buffer, 0, 0);
  runner().check_written(found, 0, found.count);
  return runner().gpu().is_all_finite(buffer, found.count, found.element.bytes);
}

void count_attempt(bool accepted) { runner().count_attempt(accepted); }
void end_case() { runner().end_case(Ending::kAccepted); }

void discard_case() {
  if (CaseControl* sampler = active_sampler()) sampler->discard();
  runner().discard();
}

void exceed_case_limits() {
  if (CaseControl* sampler = active_sampler()) sampler->exceed_limits();
  runner().exceed_limits();
}

void fail_check(Place place, Text condition, Text explanation, NonFinite cause) {
  constexpr size_t kLongest = 80;  // The report shows the source too.
  std::string shown(condition.view().substr(0, kLongest));
  if (condition.size > kLongest) shown += "...";
  std::string headline = "WARPFUZZ_CHECK(" + shown + ") failed";
  if (explanation.size > 0) headline += ": " + std::string(explanation.view());
  for (const std::string_view test : {"isfinite", "isnan", "isinf"}) {
    cause.found |= condition.view().find(test) != std::string_view::npos;
  }
  runner().report_verdict(findings::FindingKind::kPropertyFailure, place, std::move(headline), 0,
                          cause);
  end_case();
}

void misuse(Text message) {
  if (Runner* active = Runner::active()) active->misuse(std::string(message.view()));
  findings::usage_error(message.view());
}

void set_tag(Text tag) { runner().set_tag(tag.view()); }
void add_label(Text label) { runner().add_label(intern(label.view())); }
void add_note(Text note) { runner().add_note(note.view()); }
void show_built(Text draw, const Part* parts, size_t count) {
  if (Runner* active = Runner::active()) active->add_built_value(draw.view(), {parts, count});
}
void show_value(Text draw, Text value) {
  if (Runner* active = Runner::active()) active->add_shown_value(draw.view(), value.view());
}
void explain_draw(Text draw, Text remark) {
  Runner* active = Runner::active();
  if (active != nullptr && draw.size > 0) active->add_shown_value(draw.view(), remark.view(), true);
}
void set_schedule(uint64_t seed) { runner().gpu().set_schedule(seed); }
unsigned target_lanes() { return runner().gpu().target().lanes; }
const char* target_name() { return runner().gpu().target().name.data(); }

}  // namespace warpfuzz::detail
