// The running case, as a property sees it: its draws, buffers, acceptance, tag and labels.
#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include "warpfuzz/buffer.hpp"
#include "warpfuzz/detail/contents.hpp"
#include "warpfuzz/draws.hpp"
#include "warpfuzz/outcome.hpp"

struct ihipStream_t;
struct CUstream_st;

namespace warpfuzz {

// Converts to a hipStream_t or a cudaStream_t.
class CaseStream {
 public:
  explicit CaseStream(void* handle) : handle_(handle) {}

  // Clang takes the stream of a <<<...>>> launch as a pointer to void.
  template <class T, std::enable_if_t<std::is_same_v<T, ihipStream_t> ||
                                          std::is_same_v<T, CUstream_st> || std::is_void_v<T>,
                                      int> = 0>
  operator T*() const {
    return static_cast<T*>(handle_);
  }

 private:
  void* handle_;
};

// A case whose buffers do not fit the target's memory is discarded.
class Case : public Draws {
 public:
  using Draws::Draws;

  // A device buffer of drawn data. `elements` is a domain of numbers, element_of or a map of them;
  // its values are converted to T, which may be a half type. The case file holds a small buffer's
  // values and a large one's seed.
  template <class T, class Domain>
  Buffer<T> input(Text name, size_t count, const Domain& elements) {
    const detail::Range range = detail::element_range(elements);
    return buffer<T>(name, detail::drawn_contents<T>(name, count, elements, range));
  }

  // Drawn data that the library overwrites with its result.
  template <class T, class Domain>
  Buffer<T> in_place(Text name, size_t count, const Domain& elements) {
    return input<T>(name, count, elements);
  }

  // A device buffer whose element i is `function(i)`. A large one is computed only where it is
  // touched, so the function must capture by value.
  template <class T, class Function>
  Buffer<T> computed(Text name, size_t count, Function function) {
    return buffer<T>(name, detail::computed_contents<T>(count, std::move(function)));
  }

  // A device buffer with a copy of `values`.
  template <class T>
  Buffer<T> upload(Text name, const std::vector<T>& values) {
    const Buffer<T> copy = scratch<T>(name, values.size());
    copy.write(0, values);
    return copy;
  }

  // An unwritten device buffer, every element of which the library must write.
  template <class T>
  Buffer<T> output(Text name, size_t count, Place place = Place::here()) {
    const Buffer<T> result = scratch<T>(name, count);
    result.expect_written(0, count, place);
    return result;
  }

  // An output whose element i must be written once, with the bits of `function(i)`. Each write is
  // checked as it happens and only a bit is kept of it, so 2^32 elements take 512 MiB. The function
  // must capture by value.
  //   auto out = c.checked_output<uint32_t>("out", count, [](size_t i) { return 2 * uint32_t(i);
  //   });
  template <class T, class Function>
  Buffer<T> checked_output(Text name, size_t count, Function function,
                           Place place = Place::here()) {
    const Buffer<T> result = output<T>(name, count, place);
    detail::check_each_write(result.data(),
                             detail::computed_contents<T>(count, std::move(function)),
                             detail::show_element<T>);
    return result;
  }

  // An output that the library writes in part. Name the part with Buffer::expect_written.
  template <class T>
  Buffer<T> partial_output(Text name, size_t count) {
    return scratch<T>(name, count);
  }

  // An unwritten workspace, of bytes unless T is given.
  template <class T = unsigned char>
  Buffer<T> scratch(Text name, size_t count) {
    return buffer<T>(name, {count, nullptr, nullptr, nullptr, nullptr});
  }

  // A non-blocking stream, on which the case's inputs are made and its buffers are read. Work that
  // the library puts on another stream, without joining the two, is then a stream-race. Inputs from
  // before the call count as pending on it too. In a case that never calls this, inputs are
  // complete for every stream, and reading a buffer waits for the whole device.
  //   softmax(in.data(), out.data(), rows, width, c.stream());
  CaseStream stream() const { return CaseStream(detail::case_stream()); }

  // Drawn data on the host, stored like an input's.
  //   std::vector<int> keys = c.values<int>("keys", n, wf::integers<int>());
  template <class T, class Domain>
  std::vector<T> values(Text name, size_t count, const Domain& elements) {
    detail::require_host_room(count, sizeof(T));
    std::vector<T> result(count);
    const detail::Range range = detail::element_range(elements);
    detail::draw_data(chooser(), name, detail::drawn_contents<T>(name, count, elements, range),
                      detail::element_of_type<T>(), result.data());
    return result;
  }

  // A guarded copy of `values`, for the arrays that a library reads on the host.
  template <class T>
  HostArray<T> host_array(const std::vector<T>& values) {
    static_assert(std::is_trivially_copyable_v<T>);
    void* copy = detail::host_buffer(values.data(), values.size() * sizeof(T));
    return {static_cast<T*>(copy), values.size()};
  }
  HostArray<bool> host_array(const std::vector<bool>& values) {
    const std::vector<char> bytes(values.begin(), values.end());
    return {static_cast<bool*>(detail::host_buffer(bytes.data(), bytes.size())), bytes.size()};
  }

  // Runs `call` and tells whether the library accepted it. It is rejected if it throws, aborts,
  // fails an assert, exits, or returns false or a non-zero integer or enumerator. Faults and
  // sanitizer reports are still findings. Outputs need not be written after a rejection.
  //
  //   const wf::Outcome outcome = c.attempt([&] { return decoder_validate(config); });
  //   WARPFUZZ_CHECK(outcome.accepted_iff(is_legal(config)));
  //   if (!outcome) return;
  template <class Call>
  Outcome attempt(Call&& call) {
    struct State {
      Call& call;
      long long status;
      bool refused;
    } state{call, 0, false};
    const auto run = [](void* context) {
      State& to = *static_cast<State*>(context);
      using Result = std::decay_t<decltype(to.call())>;
      if constexpr (std::is_void_v<Result>) {
        to.call();
      } else if constexpr (std::is_same_v<Result, bool>) {
        to.refused = !to.call();
      } else {
        static_assert(std::is_integral_v<Result> || std::is_enum_v<Result>,
                      "the call must return nothing, a bool, or a status where zero is success");
        to.status = static_cast<long long>(to.call());
        to.refused = to.status != 0;
      }
    };
    const detail::Attempt ended = detail::attempt(run, &state);
    constexpr Outcome::How kHow[] = {Outcome::kAccepted, Outcome::kException, Outcome::kAbort,
                                     Outcome::kExit};
    const Outcome::How how = state.refused ? Outcome::kStatus : kHow[ended.how];
    detail::count_attempt(how == Outcome::kAccepted);
    return {how, state.status, ended.reason};
  }

  // Short for attempt(call).accepted() and attempt(call).rejected().
  template <class Call>
  Verdict accepts(Call&& call) {
    return attempt(call).accepted();
  }
  template <class Call>
  Verdict rejects(Call&& call) {
    return attempt(call).rejected();
  }

  // Ends the case as one that the library rejected, for a property that found that out itself.
  [[noreturn]] void reject() const {
    detail::count_attempt(false);
    detail::end_case();
  }
  [[noreturn]] void discard() const { detail::discard_case(); }

  // Becomes part of the identity of any later finding of this case, so that two faults that fail
  // one check are reported, shrunk and suppressed apart. An empty tag clears it.
  void tag(Text tag) const { detail::set_tag(tag); }
  // Counts the case under `label` in the run's statistics.
  void label(Text label) const { detail::add_label(label); }
  // Adds a line to the report of any later finding of this case.
  template <class... Parts>
  void note(const Parts&... parts) const {
    Message message;
    (void)(message << ... << parts);
    detail::add_note(message.text());
  }

  // The target's name, such as "gfx90a", and the number of lanes in its warps.
  const char* arch() const { return detail::target_name(); }
  unsigned lanes() const { return detail::target_lanes(); }

 private:
  template <class T>
  Buffer<T> buffer(Text name, const detail::Contents& contents) {
    void* data = detail::device_buffer(chooser(), name, contents, detail::element_of_type<T>());
    return {static_cast<T*>(data), contents.count};
  }
};

}  // namespace warpfuzz
