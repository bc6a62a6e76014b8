// WARPFUZZ_CHECK, and verdicts: truth values that can say why they are false.
#pragma once

#include <cstdio>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "warpfuzz/detail/engine.hpp"

namespace warpfuzz {

// Builds text from strings, numbers, enumerations, what a stream can print, and vectors of them.
class Message {
 public:
  template <class T>
  Message& operator<<(const T& value) {
    if constexpr (std::is_convertible_v<const T&, Text>) {
      text_ += Text(value).view();
    } else if constexpr (std::is_same_v<T, bool>) {
      text_ += value ? "true" : "false";
    } else if constexpr (std::is_same_v<T, char>) {
      text_ += value;
    } else if constexpr (std::is_enum_v<T>) {
      text_ += std::to_string(static_cast<long long>(value));
    } else if constexpr (std::is_integral_v<T>) {
      text_ += std::to_string(value);
    } else if constexpr (!std::is_constructible_v<float, const T&>) {
      std::ostringstream stream;
      stream << value;
      text_ += stream.str();
    } else {
      using Wide = std::conditional_t<(sizeof(T) > 4), double, float>;
      char digits[32];
      std::snprintf(digits, sizeof digits, "%.*g", sizeof(T) > 4 ? 17 : 9,
                    static_cast<double>(static_cast<Wide>(value)));
      text_ += digits;
    }
    return *this;
  }

  template <class T>
  Message& operator<<(const std::vector<T>& values) {
    constexpr size_t kShown = 32;  // Keeps a report readable.
    text_ += '[';
    for (size_t i = 0; i < values.size() && i < kShown; ++i) {
      *this << (i > 0 ? ", " : "") << values[i];
    }
    text_ += values.size() > kShown ? ", ...]" : "]";
    return *this;
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

// What an oracle returns. It converts to bool.
//   if (sum != 1) return wf::Verdict::fail("row ", row, " sums to ", sum);
//   return wf::Verdict::pass();
class [[nodiscard]] Verdict {
 public:
  static Verdict pass() { return {true, {}}; }
  template <class... Parts>
  static Verdict fail(const Parts&... parts) {
    Message message;
    (void)(message << ... << parts);
    return {false, message.text()};
  }

  operator bool() const { return holds_; }
  const std::string& explanation() const { return explanation_; }

  // Makes the report trace a NaN or an infinity to the kernel line where it arose: the one at that
  // device address, or else the first in what was last read to the host.
  Verdict due_to_non_finite(const void* element = nullptr) && {
    cause_ = {true, element};
    return std::move(*this);
  }
  detail::NonFinite cause() const { return cause_; }

 private:
  Verdict(bool holds, std::string explanation)
      : holds_(holds), explanation_(std::move(explanation)) {}

  bool holds_;
  std::string explanation_;
  detail::NonFinite cause_;
};

// Whether two values are equal. A failure shows both.
template <class Actual, class Expected>
Verdict equal(const Actual& actual, const Expected& expected) {
  if (actual == expected) return Verdict::pass();
  Verdict failure = Verdict::fail("got ", actual, ", not ", expected);
  if constexpr (std::is_floating_point_v<Actual>) {
    if (!__builtin_isfinite(actual)) return std::move(failure).due_to_non_finite();
  }
  return failure;
}

// Whether two vectors are equal. A failure names the first difference.
template <class Actual, class Expected>
Verdict equal(const std::vector<Actual>& actual, const std::vector<Expected>& expected) {
  if (actual.size() != expected.size()) {
    return Verdict::fail("got ", actual.size(), " elements, not ", expected.size());
  }
  for (size_t i = 0; i < actual.size(); ++i) {
    if (actual[i] == expected[i]) continue;
    return Verdict::fail("element ", i, " of ", actual.size(), " is ", actual[i], ", not ",
                         expected[i]);
  }
  return Verdict::pass();
}

namespace detail {

inline Verdict to_verdict(Verdict verdict) { return verdict; }
template <class Condition>
Verdict to_verdict(const Condition& condition) {
  return condition ? Verdict::pass() : Verdict::fail("");
}

struct FailedCheck {
  // Binds less tightly than <<, so it gets the whole message.
  [[noreturn]] void operator&(const Message& message) const {
    const bool both = !verdict.explanation().empty() && !message.text().empty();
    fail_check(place, condition, verdict.explanation() + (both ? "\n" : "") + message.text(),
               verdict.cause());
  }

  Place place;
  const char* condition;
  const Verdict& verdict;
};

}  // namespace detail
}  // namespace warpfuzz

// Ends the case with a property-failure unless the condition, a bool or a Verdict, holds. What
// follows << is evaluated only then.
//   WARPFUZZ_CHECK(loss >= 0) << "utterance " << n << " has loss " << loss;
#define WARPFUZZ_CHECK(...)                                                                        \
  for (const ::warpfuzz::Verdict warpfuzz_verdict = ::warpfuzz::detail::to_verdict((__VA_ARGS__)); \
       !warpfuzz_verdict;)                                                                         \
  ::warpfuzz::detail::FailedCheck{{__FILE__, __LINE__}, #__VA_ARGS__, warpfuzz_verdict} &          \
      ::warpfuzz::Message()
