// Runs cases in this process, and decides what each finding does to the case and to the process.
#pragma once

#include <csetjmp>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "engine/running/buffers.hpp"
#include "engine/running/journal.hpp"
#include "engine/running/properties.hpp"
#include "findings/finding.hpp"

namespace warpfuzz::engine {

struct RunnerOptions {
  // A worker writes findings to its journal. A fuzz binary prints them and exits.
  bool is_worker = true;
  // Identities that must not block the search: the case goes on, and what may follow from
  // them does not count.
  const std::set<std::string>* known = nullptr;
  // Called before a worker exits of its own accord.
  std::function<void()> before_exit;
  std::function<void()> after_case;
  std::function<void(uint64_t blocks_done, uint64_t blocks)> progress;  // Of a long launch.
};

// Thrown to leave a property. If the property swallows it, the rest of the case does not count.
struct EndOfCase {};

class Runner final : public CaseControl {
 public:
  // A process has one, for the rest of its life: it takes over findings, crashes and exit().
  static Runner& create(Journal& journal, RunnerOptions options);
  // Null unless a case is running.
  static Runner* active();

  Ending run(const Property& property, const Source& source);

  // For the public API and the crash handlers.
  Journal& journal() { return journal_; }
  const Property& property() const { return *property_; }
  Gpu& gpu() { return gpu_; }
  Buffers& buffers() { return buffers_; }
  bool is_worker() const { return options_.is_worker; }
  void count_attempt(bool accepted) { (accepted ? accepted_ : rejected_) = true; }
  void set_tag(std::string_view tag);
  // These two are of the running case, or the last. A case may set one tag for each of its checks.
  std::span<const Key> tags() const { return tags_; }
  std::span<const BufferLength> buffer_lengths() const { return buffer_lengths_; }
  void add_note(std::string_view note) { notes_.emplace_back(note); }
  void add_label(Key label);
  // Adds a note on what a domain built from a draw, such as: "out" has lengths (2, 3), offset (0).
  void add_built_value(std::string_view draw, std::span<const detail::Part> parts);
  // The same for a value that prints itself, such as: "lengths" is [2, 3].
  void add_shown_value(std::string_view draw, std::string_view value, bool once = false);
  // The case as the text of a case file.
  std::string case_text() const;

  // Reports a verdict of the property at `place`. Returns if it is suppressed.
  void report_verdict(findings::FindingKind kind, Place place, std::string headline,
                      uint64_t address, detail::NonFinite cause = {});
  // The same for one that has its stack already.
  void report_verdict(findings::Finding finding, detail::NonFinite cause = {});
  // Gives a new allocation of the case its contents, with the draws that those need.
  void fill_buffer(void* start, std::string_view name, const detail::Contents& contents,
                   size_t element_bytes);
  void check_written(DeviceBuffer& buffer, size_t first, size_t end);
  // Leaves the property by unwinding, or without when that cannot be done.
  [[noreturn]] void end_case(Ending ending);
  [[noreturn]] void abandon_case(Ending ending);
  // Like end_case, for a caller that a property of another language may have called. Then it
  // returns, and the rest of the case does not count.
  void end_case_soon(Ending ending);
  bool is_over() const { return is_over_; }
  // The case needs what a sampled launch did not compute.
  [[noreturn]] void end_unjudged();
  // Ends a worker that cannot go on. The case keeps the ending it has.
  [[noreturn]] void retire();

  [[noreturn]] void discard() override { end_case(Ending::kDiscarded); }
  [[noreturn]] void exceed_limits() override;
  [[noreturn]] void misuse(const std::string& message) override;
  void mismatch(const Mismatch& mismatch) override;
  void filter_tried(Key key, bool passed) override;

 private:
  Runner(Journal& journal, RunnerOptions options);

  void run_once(const Source& source);
  void run_body();
  void check_outputs();
  void run_traced(const Source& source);
  void finish_case();
  void watch_leaks();
  void note_sampling();
  void note_unknown_read();
  void note_launch();
  void note_compiling(CodeSource source, bool begins);
  bool is_known(const findings::Finding& finding) const;
  // Whether the case has its ending already, so that later findings are mere consequences.
  bool is_decided() const { return journal_.ending != Ending::kAccepted || is_over_; }
  void annotate(findings::Finding& finding);
  void pass_over(const findings::Finding& finding);
  void publish(const findings::Finding& finding);
  void skip_unsupported(std::string_view feature);
  void publish_error(const std::string& text);

  Journal& journal_;
  RunnerOptions options_;
  Gpu& gpu_;
  Buffers buffers_;
  detail::Chooser chooser_;
  const bool keep_going_;          // As the user set it.
  const uint64_t fixed_schedule_;  // Likewise.
  const uint32_t disabled_checks_;
  const size_t uncovered_at_start_;  // How many modules had no coverage before any case.

  const Property* property_ = nullptr;
  sigjmp_buf start_of_case_{};
  pthread_t thread_{};
  bool from_file_ = false;
  bool accepted_ = false;
  bool rejected_ = false;
  bool in_verdict_ = false;
  bool is_over_ = false;  // The case was told to end. A library may swallow that, and go on.
  // A failure by a NaN or an infinity waits here while the case runs again, to trace that value.
  std::optional<findings::Finding> untraced_;
  // A bit for the kind of the case's first known finding, and of each that may follow from it.
  uint32_t kinds_passed_over_ = 0;
  bool is_behind_known_ = false;  // The finding being reported is a new fault after a known one.
  std::string first_suppressed_;  // The identity of the case's first suppressed finding.
  std::string tag_;
  std::vector<Key> tags_;
  std::vector<std::string> notes_;
  std::string built_values_;
  std::vector<Key> labels_;
  std::vector<BufferLength> buffer_lengths_;
  size_t leaked_bytes_ = 0;
  size_t leaking_cases_ = 0;
};

}  // namespace warpfuzz::engine
