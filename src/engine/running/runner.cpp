// The life of one case: its start, its ways to end, and what is counted of it.
#include "engine/running/runner.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdio>
#include <iostream>

#include "abi/deferred.hpp"
#include "engine/cases/case_file.hpp"
#include "engine/running/crashes.hpp"
#include "engine/running/work_time.hpp"
#include "findings/host_stack.hpp"
#include "findings/options.hpp"
#include "findings/reporter.hpp"
#include "support/text.hpp"
#include "warpfuzz/case.hpp"

namespace warpfuzz::engine {
namespace {

Runner* the_runner = nullptr;

size_t count_uncovered_modules(const Gpu& gpu) {
  return std::ranges::count_if(gpu.modules(), [](const abi::Module* module) {
    return !abi::is_part(*module) && module->kernels.size != 0 && module->counters.size == 0;
  });
}

// Unwinders and walks over frame pointers both take this frame for the end of the stack. So reports
// show no frame of the engine's callers, and an exception that the property does not catch ends in
// std::terminate with the stack of its throw intact.
[[gnu::naked, gnu::noinline]] void call_at_stack_bottom(Runner* /*runner*/,
                                                        void (* /*function*/)(Runner*)) {
  asm(".cfi_undefined rip\n"
      "push %rbp\n"
      "xor %ebp, %ebp\n"
      "call *%rsi\n"
      "pop %rbp\n"
      "ret");
}

}  // namespace

Runner::Runner(Journal& journal, RunnerOptions options)
    : journal_(journal),
      options_(std::move(options)),
      gpu_(current_gpu()),
      buffers_(gpu_),
      chooser_(journal.record, *this),
      keep_going_(findings::options().keep_going),
      fixed_schedule_(findings::options().schedule),
      disabled_checks_(findings::options().disabled_checks),
      uncovered_at_start_(count_uncovered_modules(gpu_)) {}

Runner& Runner::create(Journal& journal, RunnerOptions options) {
  assert(the_runner == nullptr);
  the_runner = new Runner(journal, std::move(options));
  findings::FindingHooks hooks;
  hooks.annotate = [](findings::Finding& finding) { the_runner->annotate(finding); };
  hooks.pass_over = [](const findings::Finding& finding) { the_runner->pass_over(finding); };
  hooks.publish = [](const findings::Finding& finding, const std::string&) {
    the_runner->publish(finding);
  };
  if (the_runner->is_worker()) {
    hooks.publish_error = [](const std::string& text) { the_runner->publish_error(text); };
    hooks.meet_unsupported = [](std::string_view feature) {
      the_runner->skip_unsupported(feature);
    };
    on_new_name([](std::string_view name) { the_runner->journal_.names.append({name}); });
    findings::on_symbolized([](uintptr_t address, std::string_view answer) {
      the_runner->journal_.symbols.append({std::to_string(address), answer});
    });
  }
  findings::set_finding_hooks(std::move(hooks));
  the_runner->gpu_.set_sampling_hooks(
      {[] { the_runner->note_sampling(); }, [] { the_runner->note_unknown_read(); },
       [] { the_runner->journal_.not_judged = true; }, the_runner->options_.progress,
       [] { the_runner->note_launch(); },
       [](CodeSource source, bool begins) { the_runner->note_compiling(source, begins); }});
  the_runner->gpu_.start();
  catch_crashes(the_runner->is_worker());
  return *the_runner;
}

Runner* Runner::active() {
  return the_runner != nullptr && the_runner->journal_.running ? the_runner : nullptr;
}

Ending Runner::run(const Property& property, const Source& source) {
  property_ = &property;
  thread_ = pthread_self();
  from_file_ = source.from_file;
  labels_.clear();
  run_once(source);
  if (untraced_) run_traced(source);
  if (journal_.ending == Ending::kAccepted && rejected_ && !accepted_)
    journal_.ending = Ending::kRejected;
  finish_case();
  watch_leaks();
  return journal_.ending;
}

void Runner::run_once(const Source& source) {
  accepted_ = rejected_ = is_over_ = false;
  tag_.clear();
  tags_.clear();
  notes_.clear();
  built_values_.clear();
  buffer_lengths_.clear();
  journal_.ending = Ending::kAccepted;
  journal_.buffer_bytes = journal_.longest_buffer = journal_.launches = 0;
  journal_.sampled = journal_.not_judged = journal_.is_over_limit = false;
  journal_.suppressed = 0;
  journal_.unsupported.reset();
  journal_.findings.clear();
  journal_.mismatches.clear();
  chooser_.start(source);
  gpu_.start_case();
  gpu_.set_schedule(chooser_.schedule(fixed_schedule_));
  findings::options().disabled_checks = disabled_checks_ | chooser_.ignored_kinds();
  kinds_passed_over_ = 0;
  ++journal_.serial;
  journal_.running = true;

  if (sigsetjmp(start_of_case_, 0) == 0) {
    call_at_stack_bottom(this, [](Runner* runner) { runner->run_body(); });
  } else {
    resume_after_jump();
  }
  buffers_.release_all();
}

void Runner::run_body() {
  try {
    Case running(chooser_);
    property_->body(running);
    gpu_.settle();
    if (!rejected_) check_outputs();
  } catch (const EndOfCase&) {
    return;
  }
}

void Runner::finish_case() {
  if (from_file_) chooser_.report_unused();
  ++journal_.tally[journal_.ending];
  ++journal_.cases_in_process;
  for (const Choice& choice : journal_.record.span()) {
    if (!choice.is_extent() || choice.depth != 0) continue;
    if (Histogram* row = journal_.extents.find_or_add(choice.key)) {
      ++(*row)[to_wide(choice.range.type, choice.value) < 0 ? 0 : std::bit_width(choice.value)];
    }
  }
  journal_.running = false;
  journal_.tally.sampled += journal_.sampled ? 1 : 0;
  journal_.tally.not_judged += journal_.not_judged ? 1 : 0;
  if (options_.after_case) options_.after_case();
}

// What a library keeps may be a cache that it will use again, so it cannot simply be freed. A new
// process starts afresh; a fuzz binary has only the one, and frees it when it must.
void Runner::watch_leaks() {
  // Far fewer than the virtual GPU has slots for, even at many allocations a case.
  constexpr size_t kMaxLeakingCases = 2000;
  constexpr size_t kMaxLeakedBytes = size_t{1} << 30;
  const size_t bytes = gpu_.bytes_allocated();
  // A case that is cut short has no chance to free what it holds.
  if (bytes > leaked_bytes_ && journal_.ending <= Ending::kRejected) ++journal_.tally.leaking;
  if (bytes > leaked_bytes_) ++leaking_cases_;
  leaked_bytes_ = bytes;
  if (leaking_cases_ < kMaxLeakingCases && (bytes < kMaxLeakedBytes || leaking_cases_ < 2)) return;
  if (is_worker()) retire();
  gpu_.release_all();
  leaked_bytes_ = leaking_cases_ = 0;
}

void Runner::end_case(Ending ending) {
  if (!is_decided()) journal_.ending = ending;
  is_over_ = true;
  if (pthread_equal(thread_, pthread_self()) == 0) retire();
  throw EndOfCase();
}

void Runner::end_case_soon(Ending ending) {
  if (property_->language == nullptr) end_case(ending);
  if (!is_decided()) journal_.ending = ending;
  if (!std::exchange(is_over_, true)) property_->language->leave_case();
}

void Runner::note_unknown_read() {
  journal_.not_judged = true;
  end_case_soon(Ending::kAccepted);
}

// A worker's supervisor counts them in its summary. A fuzz binary has none.
void Runner::note_sampling() {
  if (!is_worker() && !journal_.sampled && journal_.tally.sampled == 0) {
    warn("warpfuzz: large launches are sampled; WARPFUZZ_OPTIONS=sample=0 runs them whole\n");
  }
  journal_.sampled = true;
}

void Runner::note_launch() {
  ++journal_.launches;
  journal_.loads_code = journal_.loads_code || count_uncovered_modules(gpu_) > uncovered_at_start_;
}

// What a property compiles as it runs is part of its work, but no sign of a hang either.
void Runner::note_compiling(CodeSource source, bool begins) {
  journal_.compiles += begins ? 1 : -1;
  if (source != CodeSource::kProgram) return;
  begins ? pause_work_time() : resume_work_time(getpid());
}

// The process ends too. Callers of a C library expect no exception, so unwinding would leave their
// locks held and their state half made for the next case.
void Runner::skip_unsupported(std::string_view feature) {
  if (!findings::options().skip_unsupported || !journal_.running) return;
  if (!is_decided()) {
    journal_.ending = Ending::kDiscarded;
    journal_.unsupported = intern(feature);
    ++journal_.tally.unsupported;
    if (uint64_t* count = journal_.unsupported_features.find_or_add(*journal_.unsupported))
      ++*count;
  }
  retire();
}

void Runner::exceed_limits() {
  if (!is_decided()) {
    journal_.is_over_limit = true;
    if (journal_.tally.over_limit++ == 0 && !is_worker())
      warn("warpfuzz: some cases are not judged: " + describe_case_limits() + "\n");
  }
  end_case(Ending::kTooLarge);
}

void Runner::end_unjudged() {
  journal_.not_judged = true;
  end_case(Ending::kAccepted);
}

void Runner::abandon_case(Ending ending) {
  if (!is_decided()) journal_.ending = ending;
  journal_.went_on_after_finding = true;
  if (pthread_equal(thread_, pthread_self()) == 0 || property_->language != nullptr) retire();
  siglongjmp(start_of_case_, 1);
}

void Runner::retire() {
  if (!is_worker())
    misuse("a fuzz binary cannot end a case from another thread than the property's");
  if (journal_.running) finish_case();
  std::cout.flush();
  std::fflush(nullptr);
  if (options_.before_exit) options_.before_exit();
  _exit(0);
}

void Runner::misuse(const std::string& message) {
  findings::usage_error(text_of(property_->place) + ": in " + property_->name + ": " + message);
}

void Runner::fill_buffer(void* start, std::string_view name, const detail::Contents& contents,
                         size_t element_bytes) {
  const auto maker = std::make_shared<ElementMaker>(contents, element_bytes);
  journal_.buffer_bytes += contents.count * element_bytes;
  journal_.longest_buffer = std::max<uint64_t>(journal_.longest_buffer, contents.count);
  buffer_lengths_.push_back({key_of(name), contents.count});
  maker->draw(chooser_, name);
  if (contents.make == nullptr || contents.count == 0) return;
  if (contents.is_verbatim && gpu_.generate(start, element_bytes, *maker->data())) return;
  gpu_.fill(start, [maker](size_t offset, std::span<std::byte> bytes) {
    maker->make_bytes(offset, bytes);
  });
}

void Runner::set_tag(std::string_view tag) {
  constexpr size_t kMaxTags = 16;  // A loop may set one for each element.
  tag_ = tag;
  const Key key = key_of(tag);
  if (tag.empty() || std::ranges::find(tags_, key) != tags_.end()) return;
  (tags_.size() < kMaxTags ? tags_.emplace_back() : tags_.back()) = key;
}

void Runner::add_label(Key label) {
  if (std::ranges::find(labels_, label) != labels_.end()) return;
  labels_.push_back(label);
  if (uint64_t* count = journal_.labels.find_or_add(label)) ++*count;
}

void Runner::mismatch(const Mismatch& mismatch) {
  journal_.mismatches.append({std::to_string(mismatch.kind), std::to_string(mismatch.line),
                              std::to_string(mismatch.key), mismatch.text});
}

void Runner::filter_tried(Key key, bool passed) {
  FilterCounts* counts = journal_.filters.find_or_add(key);
  if (counts == nullptr) return;
  ++counts->tried;
  counts->passed += passed ? 1 : 0;
}

std::string Runner::case_text() const {
  return format_case(property_->name, gpu_.target().name, journal_.record.span());
}

}  // namespace warpfuzz::engine
