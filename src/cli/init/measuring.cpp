// Finds a buffer's length and use by running the function on the virtual GPU: the length is the
// least without an overflow, and doubling each size in turn shows which of them it depends on.
#include <algorithm>
#include <cmath>
#include <map>

#include "cli/init/draft.hpp"
#include "device/options.hpp"
#include "engine/running/worker.hpp"
#include "engine/support/text.hpp"

namespace warpfuzz::cli {

using namespace engine;

namespace {

using device::FindingKind;
using Values = std::map<std::string, int64_t>;

// More than a probe's sizes can ask for. Device buffers cost only what is touched.
constexpr int64_t kAmple = 1 << 23;
constexpr int64_t kAmpleOnHost = 1 << 18;

class Measurer {
 public:
  Measurer(Draft& draft, const Property& probe)
      : draft_(draft),
        sizes_(draft.sizes()),
        worker_(probe, {.silent = true, .symbolize = false, .timeout = 1, .large_timeout = 1}) {}

  void measure() {
    look_for({});
    if (!find_base()) return;
    for (Array& array : draft_.arrays) measure_length(array);
    for (Array& array : draft_.arrays) {
      if (array.use != Array::kInPlace && array.use != Array::kScratch) continue;
      if (array.measured) measure_use(array);
    }
    look_for({});
    for (Array& array : draft_.arrays) {
      const bool is_read = array.use <= Array::kInPlace || array.use == Array::kHost;
      if (!is_read || array.element.kind != TypeInfo::kInteger) continue;
      if (!tie_tables(array) && array.element.bits > 8) measure_elements(array);
    }
  }

 private:
  // Any other fault that the function has must not get in the way.
  void look_for(std::initializer_list<FindingKind> more) {
    uint32_t enabled = 0;
    for (const auto& kinds : {more,
                              {FindingKind::kDeviceBufferOverflow, FindingKind::kHostCrash,
                               FindingKind::kInvalidPointer, FindingKind::kInvalidLaunch}}) {
      for (const FindingKind kind : kinds) enabled |= bit_of(kind);
    }
    device::options().disabled_checks = ~enabled;
    worker_.stop();
  }

  bool passes(const Values& changes) {
    Values values = changes;
    values.insert(base_.begin(), base_.end());
    Choices given;
    for (const auto& [name, value] : values) {
      given.push_back({.key = intern(name), .value = static_cast<uint64_t>(value)});
    }
    last_ = worker_.run({given});
    return last_.ending == Ending::kAccepted;
  }

  bool report_says(const std::string& text) const {
    return !last_.findings.empty() && last_.findings[0].report.find(text) != std::string::npos;
  }

  // Sizes that suit any tile, with a product that runs in milliseconds.
  bool find_base() {
    for (const Array& array : draft_.arrays) {
      base_[array.name + " length"] = kAmple;
      base_[array.name + " value"] = 1;  // Valid as an index and as a length.
    }
    const size_t bits = std::clamp<size_t>(15 / std::max<size_t>(sizes_.size(), 1), 2, 10);
    for (const int64_t size : {1 << bits, 32, 128, 8, 2}) {
      size_ = size;
      for (const std::string& name : sizes_) base_[name] = size;
      while (!passes({}) && move_to_host()) continue;
      if (last_.ending == Ending::kAccepted) return draft_.note.clear(), hasten(), true;
      if (!draft_.note.empty()) continue;
      // That is the status with which the dynamic linker gives up.
      const std::string why = report_says("process with status 127")
                                  ? "it calls a function that is not in these files"
                              : !last_.findings.empty() ? last_.findings[0].kind
                              : !last_.error.empty()    ? split(last_.error, '\n')[0]
                                                        : "it was rejected or took too long";
      draft_.note = "no call passed, even with ample buffers (" + why + ")";
    }
    return false;
  }

  // Each buffer takes dozens of runs.
  void hasten() {
    constexpr double kQuickSeconds = 0.02;
    while (last_.seconds > kQuickSeconds && size_ > 32) {
      Values halved;
      for (const std::string& name : sizes_) halved[name] = size_ / 2;
      if (!passes(halved)) return;
      size_ /= 2;
      for (const std::string& name : sizes_) base_[name] = size_;
    }
  }

  bool move_to_host() {
    for (Array& array : draft_.arrays) {
      if (!report_says("Host code accessed") || !report_says(in_quotes(array.name))) continue;
      base_[array.name + " use"] = array.use = Array::kHost;
      base_[array.name + " length"] = kAmpleOnHost;
      return true;
    }
    return false;
  }

  int64_t value_of(const Length& length, const Values& sizes) const {
    auto product = static_cast<double>(length.times);
    for (const std::string& name : length.sizes)
      product *= (sizes.contains(name) ? sizes : base_).at(name);
    return static_cast<int64_t>(
        std::min<double>(std::ceil(product / length.over) + length.plus, kAmple));
  }

  void measure_length(Array& array) {
    const std::string key = array.name + " length";
    if (passes({{key, 0}})) return;
    int64_t short_of = 0, least = base_[key];
    while (short_of + 1 < least) {
      const int64_t middle = least / 4 > short_of
                                 ? std::llround(std::sqrt((short_of + 1.0) * least))
                                 : (short_of + least) / 2;
      (passes({{key, middle}}) ? least : short_of) = middle;
    }

    Length length;
    Words widths;  // They add to the length, as the last row of a strided matrix does.
    for (const std::string& size : sizes_) {
      const auto suffices = [&](double factor) {
        return passes({{size, 2 * size_}, {key, std::llround(factor * least)}});
      };
      if (suffices(1) || !passes({{size, 2 * size_}})) continue;
      const int power = suffices(1.45) ? 0 : suffices(3) ? 1 : 2;
      length.sizes.insert(length.sizes.end(), power, size);
      if (power == 0) widths.push_back(size);
    }
    // The least of two sizes grows with neither alone. The name may tell which is meant.
    if (length.sizes.empty() && least >= size_) length.sizes = sizes_named_like(array);
    const int64_t product = value_of(length, {});
    // One more is usual for an array of offsets. In any other it would be a fault to find.
    if (least == product + 1 && product > 1 && array.element.kind == TypeInfo::kInteger)
      length.plus = 1;
    length.times = std::max<int64_t>(std::llround(static_cast<double>(least) / product), 1);
    length.over = std::max<int64_t>(product / least, 1);

    Values larger;
    for (const std::string& size : sizes_) larger[size] = sizes_.size() > 3 ? size_ : 2 * size_;
    const bool accepts_larger = passes(larger);
    larger[key] = value_of(length, larger) + (length.plus == 0 ? 1 : 0);
    if (accepts_larger && !passes(larger)) return;
    array.length = length;
    array.measured = true;
    tie_strides(length.sizes, widths);
  }

  // Such as "input_length" for "input_d".
  Words sizes_named_like(const Array& array) const {
    const std::string word = array.name.substr(0, array.name.find('_'));
    const auto found = std::ranges::find_if(
        sizes_, [&](const std::string& size) { return word.size() > 1 && size.starts_with(word); });
    return found == sizes_.end() ? Words{} : Words{*found};
  }

  void tie_strides(const Words& factors, const Words& widths) {
    const auto is_width = [&](const Scalar& each) {
      return each.role == Scalar::kSize && widths.size() == 1 && each.name == widths[0];
    };
    if (std::ranges::none_of(draft_.scalars, is_width)) return;
    for (Scalar& each : draft_.scalars) {
      if (each.role == Scalar::kStride && std::ranges::count(factors, each.name) > 0)
        each.least = widths[0];
    }
  }

  void measure_use(Array& array) {
    Values unwritten{{array.name + " use", Array::kOutput},
                     {array.name + " length", value_of(array.length, {})}};
    look_for({FindingKind::kUninitializedRead});
    if (!passes(unwritten)) return void(array.use = Array::kInPlace);
    if (array.use == Array::kScratch) return;
    look_for({FindingKind::kUnwrittenOutput});
    array.use = passes(unwritten)             ? Array::kOutput
                : report_says("Element 0 of") ? Array::kInPlace
                                              : Array::kPartialOutput;
  }

  // A size that no length depends on, or a new one.
  std::string spare_size(const std::string& new_name) {
    for (const Scalar& size : draft_.scalars) {
      const auto uses = [&](const Array& each) {
        return each.measured && std::ranges::count(each.length.sizes, size.name) > 0;
      };
      if (size.role == Scalar::kSize && std::ranges::none_of(draft_.arrays, uses)) return size.name;
    }
    draft_.scalars.push_back({Scalar::kSize, new_name, "int", 31});
    base_[new_name] = size_;
    return new_name;
  }

  // A table that `keys` index was measured with keys of 1, and so with two rows.
  bool tie_tables(Array& keys) {
    std::string rows;
    for (Array& table : draft_.arrays) {
      const auto allows = [&](int64_t key, int64_t halves) {
        return passes({{keys.name + " value", key},
                       {table.name + " length", value_of(table.length, {}) * halves / 2}});
      };
      if (!table.measured || table.length.times % 2 != 0) continue;
      if (!allows(0, 1) || allows(3, 3) || !allows(3, 4)) continue;
      if (rows.empty()) rows = spare_size(keys.name + "_limit");
      table.length.times /= 2;
      table.length.sizes.insert(table.length.sizes.begin(), rows);
      keys.low = "0";
      keys.high = rows + " - 1";
    }
    return !rows.empty();
  }

  // If large elements cause an overflow, they are indices or lengths, and some size bounds them.
  void measure_elements(Array& array) {
    const std::string key = array.name + " value";
    const auto allows = [&](Values values, int64_t element) {
      const Values sizes = values;
      for (const Array& each : draft_.arrays) {
        if (each.measured) values[each.name + " length"] = value_of(each.length, sizes);
      }
      values[key] = element;
      return passes(values);
    };
    constexpr int64_t kLargest = 30000;
    int64_t too_large = 2 * size_;
    while (too_large < kLargest && allows({}, too_large - 1)) too_large *= 8;
    if (too_large >= kLargest) return;
    array.low = allows({}, 0) ? "0" : "1";
    array.high = "1";
    // A larger outer size may leave room for them too, so the innermost comes first.
    for (size_t i = sizes_.size(); i-- > 0;) {
      const Values larger{{sizes_[i], too_large}};
      if (!allows(larger, too_large - 1)) continue;
      // An index one too large often lands inside the buffer still. A length is not zero.
      array.high = array.low == "1" && allows(larger, too_large) ? sizes_[i] : sizes_[i] + " - 1";
      return;
    }
  }

  Draft& draft_;
  Words sizes_;
  Worker worker_;
  Values base_;
  int64_t size_ = 0;  // Every size's value in `base_`.
  CaseResult last_;
};

}  // namespace

void measure(Draft& draft) {
  if (!draft.arrays.empty()) Measurer(draft, *find_property(key_of(draft.name))).measure();
}

}  // namespace warpfuzz::cli
