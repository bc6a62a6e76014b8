// Makes a Python process a program of properties. python/warpfuzz/_properties/running.py is the
// other half. This library must be loaded first, so that the virtual GPU finds libFuzzer in it.
#include "device/process.hpp"
#include "engine/entry/entry.hpp"
#include "findings/options.hpp"
#include "findings/reporter.hpp"
#include "python/cpython.hpp"
#include "python/exceptions.hpp"
#include "python/properties/calls.hpp"
#include "python/stacks.hpp"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*test)(const uint8_t*, size_t));

namespace warpfuzz::python {
namespace {

using engine::Ending;

// Read before Python's own way with findings has changed it.
const bool users_keep_going = options().keep_going;
PyObject* python_half = nullptr;

// It catches what a property raises, so an exception here is a fault of warpfuzz's.
void require_result(PyObject* result) {
  if (result == nullptr) PyErr_Print(), usage_error("warpfuzz's Python code failed");
  Py_DecRef(result);
}

void run_in_python(Case& running) {
  require_result(PyObject_CallMethod(python_half, "run_case", "sK",
                                     engine::Runner::active()->property().name.c_str(),
                                     reinterpret_cast<unsigned long long>(&running)));
}

// Python calls it between two instructions.
int raise_end_of_case(void* /*argument*/) {
  const engine::Runner* runner = engine::Runner::active();
  if (runner == nullptr || !runner->is_over()) return 0;
  PyObject* result = PyObject_CallMethod(python_half, "leave_case", nullptr);
  Py_DecRef(result);
  return result == nullptr ? -1 : 0;
}

constexpr engine::Language kPython{
    .before_fork =
        [] {
          require_result(PyObject_CallMethod(python_half, "before_fork", nullptr));
          device::gpu().streams.finish();
          PyOS_BeforeFork();
        },
    .after_fork =
        [](bool is_worker) { is_worker ? PyOS_AfterFork_Child() : PyOS_AfterFork_Parent(); },
    .leave_case = [] { Py_AddPendingCall(raise_end_of_case, nullptr); }};

bool give_up_running_case() {
  engine::Runner* runner = engine::Runner::active();
  if (runner != nullptr) runner->end_case_soon(Ending::kTooLarge);
  return runner != nullptr;
}

struct PythonFrame {
  const char* function;
  const char* file;
  uint32_t line;
};

struct Failure {
  bool is_assertion;
  const char* headline;
  const char* details;
  const PythonFrame* frames;  // Innermost first.
  size_t frame_count;
  bool is_non_finite;
  const void* element;  // That NaN or infinity, if it is known.
};

}  // namespace

extern "C" {

void warpfuzz_properties_add(const char* name, const char* file, unsigned line) {
  engine::add_property({name, engine::key_of(name), {strdup(file), line}, run_in_python, &kPython});
}

// Runs the command in `words`, and returns the exit status.
int warpfuzz_properties_run(PyObject* half, const char* const* words, size_t count) {
  python_half = half;
  options().keep_going = users_keep_going;
  on_too_large(give_up_running_case);
  return engine::run_program("python", {words, words + count},
                             {engine::random_parameters, engine::run_random, LLVMFuzzerRunDriver,
                              &engine::comparison_log});
}

// Time that says nothing of the case. A program has only so many imports, but may compile a kernel
// anew for each case.
void warpfuzz_properties_note_compiling(bool is_import, bool begins) {
  if (const auto& hook = device::gpu().sampling_hooks().compiling)
    hook(is_import ? device::CodeSource::kProgram : device::CodeSource::kLoaded, begins);
}

int64_t warpfuzz_case_fail(Case* /*c*/, const Failure* failure) {
  return in_case([&](engine::Runner& runner) {
    Finding finding{failure->is_assertion ? FindingKind::kPropertyFailure : FindingKind::kHostCrash,
                    0, failure->headline};
    for (const PythonFrame& frame : std::span(failure->frames, failure->frame_count))
      finding.stack.push_back(python_frame(frame.function, frame.file, frame.line));
    if (*failure->details != '\0') finding.notes.push_back({failure->details});
    finding.is_abort = true;
    runner.report_verdict(std::move(finding), {failure->is_non_finite, failure->element});
  });
}

int64_t warpfuzz_case_misuse(Case* /*c*/, const char* message) {
  return in_case([&](engine::Runner&) { usage_error(message); });
}

int64_t warpfuzz_case_discard(Case* /*c*/) {
  return in_case([](engine::Runner& runner) { runner.discard(); });
}

int64_t warpfuzz_case_give_up(Case* /*c*/) {
  return in_case([](engine::Runner& runner) { runner.end_case(Ending::kTooLarge); });
}

int64_t warpfuzz_case_reject(Case* /*c*/) {
  return in_case([](engine::Runner&) { detail::count_attempt(false), detail::end_case(); });
}

int64_t warpfuzz_case_tag(Case* /*c*/, const char* tag) {
  return in_case([&](engine::Runner&) { detail::set_tag(tag); });
}

int64_t warpfuzz_case_label(Case* /*c*/, const char* label) {
  return in_case([&](engine::Runner&) { detail::add_label(label); });
}

int64_t warpfuzz_case_note(Case* /*c*/, const char* note) {
  return in_case([&](engine::Runner&) { detail::add_note(note); });
}

int64_t warpfuzz_case_stream(Case* /*c*/) {
  return in_case([](engine::Runner&) { return reinterpret_cast<intptr_t>(detail::case_stream()); });
}
}

}  // namespace warpfuzz::python
