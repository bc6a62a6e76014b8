// Keeps precompiled headers for hiprtc, and reads name expressions back from the bitcode.
#include "compiler/driver/run_time.hpp"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>

#include "abi/run_time.hpp"
#include "compiler/driver/error.hpp"
#include "compiler/driver/process.hpp"
#include "compiler/driver/toolchain.hpp"

namespace warpfuzz::driver {
namespace {

// Among the temporary files, the one place that fuzzing services let a target write. Another
// user could have made the folder first; then this compile does without a cache.
Path cache_folder(Build& build) {
  std::error_code ignored;
  Path folder = std::filesystem::temp_directory_path(ignored) /
                ("warpfuzz-headers-" + std::to_string(getuid()));
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  const bool is_private = lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                          status.st_uid == getuid() && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
  return is_private ? folder : build.scratch.fresh("").parent_path();
}

bool is_for_hips_headers(const std::string& macro) {
  return macro.starts_with("__") || macro.starts_with("HIP_") || macro.starts_with("NDEBUG");
}

// Leaves out what differs from shape to shape and means nothing to HIP's headers.
Words flags_for_headers(const Words& flags) {
  Words kept;
  for (size_t i = 0; i < flags.size(); ++i) {
    const bool has_value = i + 1 < flags.size();
    if (has_value && (is_one_of(flags[i], "-I -iquote -include") ||
                      (is_one_of(flags[i], "-D -U") && !is_for_hips_headers(flags[i + 1])))) {
      ++i;
    } else {
      kept.push_back(flags[i]);
    }
  }
  return kept;
}

Outcome compile_with_headers(Build& build, Command command, Source source, const Path& bitcode) {
  source.id = "hiprtc";
  Source header = source;
  header.path = installed_file("lib/warpfuzz/prelude/hiprtc.hpp");
  Command for_header = command;
  for_header.source_flags = flags_for_headers(command.source_flags);
  Words precompile = device_command(for_header, header);
  const Path headers = cache_folder(build) / (digest(join(precompile, "\n")) + ".pch");
  // Clang writes under another name and renames, so compiles at the same time do not collide.
  append(precompile, {"-S", "-Xclang", "-emit-pch", "-o", headers});

  append(command.device_flags, {"-Xclang", "-include-pch", "-Xclang", headers});
  Words compile = device_command(command, source);
  append(compile, {"-c", "-o", bitcode});
  if (is_file(headers)) {
    Outcome outcome = Process(compile).wait();
    // Clang names the file when it is damaged, or older than a header or than clang itself.
    if (outcome.ok || outcome.messages.find(headers) == std::string::npos) return outcome;
  }
  Outcome outcome = Process(precompile).wait();
  return outcome.ok ? Process(compile).wait() : outcome;
}

// Removes the variables that hold the name expressions, and returns what each pointed to.
std::string take_lowered_names(const Path& bitcode) {
  const std::string bytes = read_file(bitcode);
  const std::unique_ptr<LLVMOpaqueContext, void (*)(LLVMContextRef)> context(LLVMContextCreate(),
                                                                             LLVMContextDispose);
  const std::unique_ptr<LLVMOpaqueMemoryBuffer, void (*)(LLVMMemoryBufferRef)> buffer(
      LLVMCreateMemoryBufferWithMemoryRange(bytes.data(), bytes.size(), "", 0),
      LLVMDisposeMemoryBuffer);
  LLVMModuleRef module = nullptr;  // The context owns it.
  if (LLVMParseBitcodeInContext2(context.get(), buffer.get(), &module) != 0) {
    throw Error("cannot read " + bitcode.string());
  }
  std::string names;
  for (size_t i = 0;; ++i) {
    const std::string holder_name = std::string(abi::kNameExpressionPrefix) + std::to_string(i);
    LLVMValueRef holder = LLVMGetNamedGlobal(module, holder_name.c_str());
    if (holder == nullptr) break;
    LLVMValueRef value = LLVMGetInitializer(holder);
    while (LLVMIsAConstantExpr(value) != nullptr) value = LLVMGetOperand(value, 0);
    size_t length = 0;
    const char* name = LLVMGetValueName2(value, &length);
    names += std::string(name, length) + "\n";
    LLVMSetInitializer(holder, LLVMConstNull(LLVMGlobalGetValueType(holder)));
  }
  require({LLVMWriteBitcodeToFile(module, bitcode.c_str()) == 0},
          "cannot write " + bitcode.string());
  return names;
}

}  // namespace

void emit_run_time_ir(Build& build, const Source& source, const Path& bitcode, const Path& names) {
  Command bare = build.command;
  append(bare.source_flags, {"-D", "__HIPCC_RTC__"});
  Outcome outcome = compile_with_headers(build, bare, source, bitcode);
  if (!outcome.ok) {
    // ROCm's releases differ in how much of the C++ library hiprtc offers, so offer all of it.
    Outcome with_library = compile_with_headers(build, build.command, source, bitcode);
    if (with_library.ok) outcome = std::move(with_library);
  }
  require(outcome, "the program does not compile");
  const bool has_names =
      read_file(source.path).find(abi::kNameExpressionPrefix) != std::string::npos;
  write_file(names, has_names ? take_lowered_names(bitcode) : "");
}

}  // namespace warpfuzz::driver
