// Keeps a precompiled prelude for each set of flags that could change it.
#include "compiler/driver/header_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/driver/linked_clang.hpp"
#include "compiler/driver/nvcc_dialect.hpp"
#include "compiler/driver/toolchain.hpp"
#include "support/files.hpp"

namespace warpfuzz::driver {
namespace {

namespace fs = std::filesystem;

// A set of flags needs two files. Each takes about 8 MB, or 150 MB with PyTorch's header.
constexpr size_t kMaxKept = 48;
constexpr uintmax_t kMaxKeptBytes = uintmax_t{2} << 30;

constexpr std::string_view kExtensionHeader = "torch/extension.h";

// The starts of the macros that the vendors' and the C++ library's headers look at.
constexpr std::string_view kHeaderMacros =
    "_ NDEBUG HIP ROC AMD OCML CUDA CU_ NV AT_ C10_ Py_ PYBIND11_ TORCH_API TORCH_ASSERT "
    "TORCH_STABLE TORCH_TARGET USE_";
// A folder of the user's with one of these would supply part of the prelude.
constexpr std::string_view kHeaderNames =
    "hip crt cuda.h cuda_runtime.h cmath assert.h limits.h math.h stdint.h stdlib.h string.h "
    "ATen torch pybind11 Python.h";

// Among the temporary files, the one place that fuzzing services let a target write. Empty if
// another user made the folder first.
Path cache_folder() {
  std::error_code error;
  const Path parent = fs::temp_directory_path(error);
  if (error) return {};
  Path folder = fs::absolute(parent) / ("warpfuzz-headers-" + std::to_string(getuid()));
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  const bool is_private = lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                          status.st_uid == getuid() && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
  return is_private ? folder : Path();
}

bool reaches_prelude(const std::string& flag, const std::string& value) {
  const auto is_any = [](std::string_view names, auto&& holds) {
    return std::ranges::any_of(words_of(names, " "), holds);
  };
  if (is_one_of(flag, "-D -U")) {
    return is_any(kHeaderMacros,
                  [&](const std::string& start) { return value.starts_with(start); });
  }
  return flag == "-I" &&
         is_any(kHeaderNames, [&](auto& name) { return exists(value + "/" + name); });
}

// Leaves out what differs from source to source and means nothing to the prelude.
Words flags_for_prelude(const Words& flags) {
  Words kept;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (i + 1 < flags.size() && is_one_of(flags[i], "-D -U -I -iquote -include") &&
        !reaches_prelude(flags[i], flags[i + 1])) {
      ++i;
    } else {
      kept.push_back(flags[i]);
    }
  }
  return with_absolute_paths(kept);
}

// Clang takes one precompiled header, and reads it before anything else.
bool can_precompile(const Command& command) {
  return command.header_cache && std::ranges::none_of(command.source_flags, [](const auto& flag) {
           return is_one_of(flag, "-include-pch -emit-pch -imacros -Xpreprocessor") ||
                  flag.starts_with("-Wp,");
         });
}

// Whether the source includes that header before anything of its own could change what it means.
bool starts_with_extension_header(const Source& source) {
  if (!is_one_of(source.language, "c++ cuda") || !is_file(source.path)) return false;
  for (const std::string& line : split(read_file(source.path), '\n')) {
    if (!trimmed(line).starts_with('#')) continue;
    if (line.starts_with("#include <" + std::string(kExtensionHeader) + ">")) return true;
    if (!line.starts_with("#include <")) break;
  }
  return false;
}

void drop_least_used(const Path& folder) {
  std::error_code ignored;
  std::multimap<fs::file_time_type, Path, std::greater<>> files;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    files.emplace(entry.last_write_time(ignored), entry.path());
  }
  uintmax_t count = 0;
  uintmax_t bytes = 0;
  for (const auto& [time, path] : files) {
    const uintmax_t size = fs::file_size(path, ignored);
    if (!ignored) bytes += size;
    if (++count > kMaxKept || bytes > kMaxKeptBytes) fs::remove(path, ignored);
  }
}

std::unique_ptr<Process> start_clang(const Words& words, bool linked) {
  if (!linked) return std::make_unique<Process>(words, Capture::kErrors);
  return std::make_unique<Process>("clang", Capture::kErrors,
                                   [&] { return run_linked_clang(words); });
}

Path precompiled_prelude(Command command, Source source, Compilation::Side side) {
  const bool is_extension =
      !has_word(command.source_flags, "-include") && starts_with_extension_header(source);
  if (source.target == nullptr && !is_extension) return {};
  const Path folder = can_precompile(command) ? cache_folder() : Path();
  if (folder.empty()) return {};
  command.source_flags = flags_for_prelude(command.source_flags);
  if (is_extension) {
    append(command.source_flags,
           {"-include", std::string(kExtensionHeader), "-fpch-instantiate-templates"});
  }
  command.device_flags = flags_for_prelude(command.device_flags);
  source.id = "prelude";
  // Dependency files name it, so it must outlast the cache.
  source.path = installed_file("lib/warpfuzz/prelude/empty.hpp");
  Words words = side(command, source);
  Path headers = folder / (long_hash(joined(words, "\n")) + ".pch");

  std::error_code missing;
  fs::last_write_time(headers, fs::file_time_type::clock::now(), missing);
  if (!missing) return headers;
  drop_least_used(folder);
  // Clang writes under another name and renames, so compilations at the same time do not collide.
  append(words, {"-w", "-S", "-Xclang", "-emit-pch", "-o", headers});
  return start_clang(words, !command.hiprtc_names.empty())->wait().ok() ? headers : Path();
}

}  // namespace

Compilation::Compilation(const Command& command, const Source& source, Side side, const Words& job)
    : words_(side(command, source)),
      is_cuda_(source.language == "cuda"),
      headers_(precompiled_prelude(command, source, side)) {
  append(words_, job);
  process_ = start_clang(words_with_headers(), !command.hiprtc_names.empty());
}

Words Compilation::words_with_headers() const {
  Words words = words_;
  if (!headers_.empty()) {
    append(words, {"-Xclang", "-include-pch", "-Xclang", headers_, "-Xclang",
                   "-fmodules-validate-system-headers"});
  }
  return words;
}

Exit Compilation::wait_for_first_try() {
  Exit outcome = process_->wait();
  // Clang names the file when it is damaged, or older than a header or than clang itself.
  if (outcome.ok() || headers_.empty() || outcome.messages.find(headers_) == std::string::npos) {
    return outcome;
  }
  remove_path(std::exchange(headers_, {}));
  return run(words_, Capture::kErrors);
}

Exit Compilation::wait() {
  Exit outcome = wait_for_first_try();
  if (outcome.ok() || !is_cuda_) return outcome;
  // One error can hide the next. Real sources need a few rounds; the limit ends a futile mend.
  constexpr int kMostRounds = 32;
  NvccDialect dialect;
  for (int round = 0; round < kMostRounds && !outcome.ok() && dialect.add(outcome.messages);
       ++round) {
    Words words = words_with_headers();
    append(words, dialect.flags());
    outcome = run(words, Capture::kErrors);
  }
  return outcome;
}

}  // namespace warpfuzz::driver
