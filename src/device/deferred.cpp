// No lock of the process is held while a kernel is compiled or loaded: another thread may be inside
// the dynamic linker, registering a module.
#include "device/deferred.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>

#include "abi/deferred.hpp"
#include "device/process.hpp"
#include "findings/function_names.hpp"
#include "findings/reporter.hpp"
#include "findings/sites.hpp"
#include "jit/code_cache.hpp"
#include "jit/helper.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/libfuzzer.hpp"

namespace warpfuzz::device {
namespace {

constexpr double kQuietSeconds = 5;
constexpr double kLongestSilence = 60;
constexpr size_t kShownNameLength = 160;

// What earlier kernels have taken without a message, as many short waits make a long one.
std::atomic<double> unreported_seconds = 0;

// The library with one kernel, or with all for no name. Empty if that kernel needs the others.
std::string code_of(const abi::Module& module, const std::string& kernel, CodeSource source) {
  const std::string subject = kernel.empty() ? counted(module.kernels.size, "kernel")
                                             : instance_name(demangle(kernel), kShownNameLength);
  CompilerWait wait(subject, source);
  Words words = words_of(module.flags, " ");
  append(words, {"--genco", "--module-id", std::string(abi::kPartId)});
  if (!kernel.empty()) append(words, {"--only-kernel", kernel});
  const auto waiting = [&] { wait.show_progress(); };
  const jit::CacheEntry entry = jit::users_entry({module.digest, joined(words, " ")}, waiting);
  if (const std::optional<Words> kept = entry.read()) {
    warn(kept->at(1));  // That a check is degraded holds for every run.
    return kept->at(0);
  }

  TemporaryFolder folder;
  const std::string bitcode = folder.fresh("module.bc");
  const std::string library = folder.fresh("part");
  jit::write_input(bitcode, {module.bitcode.items, module.bitcode.size});
  append(words, {bitcode, "-o", library});
  const Exit outcome = jit::run_compiler(words, waiting);
  if (!outcome.ok())
    throw UsageError("cannot compile " + subject + "\n" + indented(outcome.messages, "  "));
  warn(outcome.messages);
  std::string code = read_file(library);
  entry.write({code, outcome.messages});
  return code;
}

void load_part(const abi::Module& origin, const std::string& kernel, CodeSource source) try {
  std::string code = code_of(origin, kernel, source);
  if (code.empty()) code = code_of(origin, "", source);
  jit::Library library;
  const abi::Module* part = load_module([&] { library = jit::open_library(code); });
  if (library == nullptr) throw UsageError(std::string("cannot load a kernel: ") + dlerror());
  // libFuzzer keeps the counters for good, and only the program's own code stays so long.
  if (gpu().modules.add_part(origin, *part, library) && source == CodeSource::kProgram)
    register_counters({part->counters.begin(), part->counters.end()});
} catch (const std::runtime_error& error) {
  usage_error(std::string(trimmed(error.what())));
}

}  // namespace

const abi::Kernel* compiled(const abi::Kernel& kernel, CodeSource source) {
  if (!abi::is_deferred(kernel)) return &kernel;
  if (gpu().modules.find_compiled(kernel) == nullptr)
    load_part(*kernel.module, kernel.name, source);
  return gpu().modules.find_compiled(kernel);
}

void compile_all_kernels() {
  for (const abi::Module* module : gpu().modules.all()) {
    if (module->bitcode.size != 0) load_part(*module, "", CodeSource::kProgram);
  }
}

CompilerWait::CompilerWait(std::string subject, CodeSource source)
    : subject_(std::move(subject)), source_(source), started_(now()), next_message_(kQuietSeconds) {
  if (source_ == CodeSource::kProgram) next_message_ -= unreported_seconds.exchange(0);
  if (const auto& hook = gpu().sampling_hooks().compiling) hook(source_, true);
}

CompilerWait::~CompilerWait() {
  if (const auto& hook = gpu().sampling_hooks().compiling) hook(source_, false);
  if (source_ == CodeSource::kProgram)
    unreported_seconds += std::max(0.0, now() - started_ + kQuietSeconds - next_message_);
}

void CompilerWait::show_progress() {
  const double seconds = now() - started_;
  if (seconds < next_message_) return;
  warn("warpfuzz: compiling " + subject_ +
       (seconds < kQuietSeconds ? "" : " (" + fixed(seconds, 0) + " s)") + "\n");
  next_message_ = seconds + std::clamp(seconds, kQuietSeconds, kLongestSilence);
}

}  // namespace warpfuzz::device
