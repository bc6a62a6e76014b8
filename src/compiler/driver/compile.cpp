// Turns one source into one object, which holds its host code and its checked device code.
#include "compiler/driver/compile.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "compiler/driver/header_cache.hpp"
#include "compiler/driver/relocatable.hpp"
#include "compiler/driver/run_time.hpp"
#include "compiler/driver/toolchain.hpp"
#include "support/error.hpp"
#include "support/heartbeat.hpp"

namespace warpfuzz::driver {
namespace {

std::string failure_of(const Source& source) { return source.path.string() + " does not compile"; }

bool has_flag(const Words& flags, std::string_view names) {
  return std::ranges::any_of(flags,
                             [&](const std::string& flag) { return is_one_of(flag, names); });
}

// Clang would name the dependency file and its rule after the temporary object.
Words dependency_flags(const Command& command, const Source& source) {
  Words flags = command.dependency_flags;
  if (!has_flag(flags, "-MD -MMD")) return {};
  Path output = command.output;
  if (output.empty()) output = source.path.filename().replace_extension(".o");
  if (!has_flag(flags, "-MT -MQ")) append(flags, {"-MQ", output});
  if (!has_flag(flags, "-MF")) append(flags, {"-MF", output.replace_extension(".d")});
  return flags;
}

// Clang's driver takes -MF to be for the host's side alone.
Words for_device_side(Words flags, const Path& rules) {
  if (!flags.empty()) append(flags, {"-Xclang", "-dependency-file", "-Xclang", rules});
  return flags;
}

// The headers that only device code includes count too, so its rule is added to the host's.
void add_device_rules(const Words& flags, const Path& rules) {
  if (flags.empty()) return;
  const std::string& path = *std::prev(std::find(flags.rbegin(), flags.rend(), "-MF"));
  if (is_file(path)) write_file(path, read_file(path) + read_file(rules));
}

std::string module_id(const Command& command, const Source& source) {
  return command.module_id.empty() ? source.id : command.module_id;
}

Path lower_source(Build& build, const Source& source, const Path& bitcode) {
  return lower(build, {bitcode},
               {.target = source.target,
                .module_id = module_id(build.command, source),
                .coverage = build.command.coverage,
                .quick = build.command.quick,
                .lockstep = build.command.lockstep},
               source.path);
}

std::string flags_for(const compiler::DeviceOptions& options) {
  return "--offload-arch=" + std::string(options.target->name) +
         (options.coverage ? " --device-coverage" : "") + (options.quick ? " --device-quick" : "") +
         (options.lockstep ? " --lockstep" : "");
}

// The linker takes far longer to start than to link one module. So it starts while `compile` makes
// the object, and waits at a response file that stays empty.
void link_code_object(Build& build, const std::function<Path()>& compile, const Path& output) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw UsageError("cannot start the linker: out of files");
  std::unique_ptr<FILE, int (*)(FILE*)> hold(fdopen(ends[1], "w"), fclose);
  const Path object = build.scratch.fresh("module.o");
  Process linker(
      {llvm_tool("ld.lld"), "@/dev/stdin", "-shared", "--eh-frame-hdr", "--threads=1", "-o", output,
       object, installed_file("lib/warpfuzz/builtins.a"), installed_file("lib/libwarpfuzz-gpu.so")},
      ends[0]);
  close(ends[0]);
  std::filesystem::rename(compile(), object);
  if (std::filesystem::is_empty(object)) return write_file(output, "");
  hold.reset();
  require(linker.wait(), "cannot write " + output.string());
}

}  // namespace

void compile_source(Build& build, const Source& source, const Path& object) {
  const Command& command = build.command;
  const Words dependencies = dependency_flags(command, source);
  Words job = dependencies;
  if (source.target == nullptr) {
    append(job, {"-c", "-o", object});
    return require(Compilation(command, source, host_command, job).wait(), failure_of(source));
  }

  // The "GPU binary" that host code hands to the runtime is just the name of the module.
  const Path gpu_binary = build.scratch.fresh("module-id");
  write_file(gpu_binary, module_id(command, source) + '\0');
  const Path host_object = build.scratch.fresh("host.o");
  append(job,
         {"-Xclang", "-fcuda-include-gpubinary", "-Xclang", gpu_binary, "-c", "-o", host_object});
  Compilation host_side(command, source, host_command, job);

  // Most errors are on both sides. Failing here first shows them once.
  const Path bitcode = build.scratch.fresh("device.bc");
  const Path rules = build.scratch.fresh("device.d");
  emit_device_ir(build, source, bitcode, for_device_side(dependencies, rules));
  const auto finish_host_side = [&] {
    require(host_side.wait(), failure_of(source));
    add_device_rules(dependencies, rules);
  };
  if (command.relocatable) {
    finish_host_side();
    return keep_device_code(build, source, bitcode, host_object, object);
  }

  Words parts{host_object, lower_source(build, source, bitcode)};
  finish_host_side();
  // Host code that only calls the runtime must not tie the program to the default target.
  if (source.guessed &&
      read_file(host_object).find("__hipRegisterFatBinary") == std::string::npos) {
    parts.pop_back();
  }
  join_objects(parts, object);
}

void emit_device_ir(const Build& build, const Source& source, const Path& bitcode, Words job) {
  if (source.target == nullptr) {
    throw UsageError(source.path.string() + " has no device code; name its language with -x");
  }
  append(job, {bitcode.extension() == ".ll" ? "-S" : "-c", "-o", bitcode});
  require(Compilation(build.command, source, device_command, job).wait(), failure_of(source));
}

void compile_code_object(Build& build, const Source& source, const Path& output) {
  const auto compile = [&] {
    const Path bitcode = build.scratch.fresh("device.bc");
    if (build.command.hiprtc_names.empty()) {
      emit_device_ir(build, source, bitcode);
    } else {
      emit_run_time_ir(build, source, bitcode, build.command.hiprtc_names);
    }
    return lower_source(build, source, bitcode);
  };
  link_code_object(build, compile, output);
}

void compile_device_ir(Build& build, const Path& ir, const Path& output) {
  if (build.target == nullptr)
    throw UsageError("name the target of " + ir.string() + " with --offload-arch");
  const Source source{.path = ir, .target = build.target, .id = long_hash(ir)};
  link_code_object(build, [&] { return lower_source(build, source, ir); }, output);
}

Path lower(Build& build, const Words& bitcode, compiler::DeviceOptions options,
           const std::string& subject) {
  const std::string vendor = options.target->vendor == abi::Vendor::kAmd ? "amd" : "nvidia";
  for (const std::string& name : Words{"common", vendor, "checks"}) {
    options.libraries.push_back(installed_file("lib/warpfuzz/" + name + ".bc"));
  }
  const Command& command = build.command;
  // A code object's only kernel is sure to be launched.
  if (command.lazy) options.fewest_to_defer = command.mode == Mode::kCodeObject ? 2 : 1;
  options.flags = flags_for(options);
  options.only_kernel = command.only_kernel;
  options.profiled_folder = command.profiled_folder;
  Path object = build.scratch.fresh("device.o");
  Process child("the device compiler", Capture::kErrors, [&] {
    const auto problem = compiler::compile_device_code(bitcode, options, object);
    if (problem) warn("error: " + *problem + "\n");
    return problem ? kExitUsage : kExitClean;
  });
  std::optional<Heartbeat> heartbeat;
  // A program that compiles as it runs shows the progress itself, and keeps our messages for good.
  if (command.module_id.empty() && command.hiprtc_names.empty())
    heartbeat.emplace("warpfuzz-cc: note: still compiling the kernels of " + subject);
  require(child.wait(), "cannot build the device code of " + subject);
  return object;
}

void join_objects(const Words& objects, const Path& output) {
  Words words{llvm_tool("ld.lld"), "-r", "-o", output};
  append(words, objects);
  run_tool(words, "cannot write " + output.string());
}

Path assemble(Build& build, const std::string& assembly) {
  const Path text = build.scratch.fresh("generated.s");
  write_file(text, assembly + ".section .note.GNU-stack,\"\",@progbits\n");
  Path object = build.scratch.fresh("generated.o");
  run_tool({llvm_tool("clang"), "-c", text, "-o", object}, "cannot assemble generated code");
  return object;
}

}  // namespace warpfuzz::driver
