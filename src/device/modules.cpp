#include "device/modules.hpp"

#include <algorithm>
#include <string>

#include "abi/block.hpp"
#include "device/execution/coverage.hpp"
#include "device/finding.hpp"
#include "device/memory/objects.hpp"
#include "device/options.hpp"

namespace warpfuzz::device {
namespace {

std::vector<const abi::Module*>& modules() {
  static auto& loaded = *new std::vector<const abi::Module*>;
  return loaded;
}

const abi::Target* program_target = nullptr;
// Where load_module wants to hear of the module that this thread is loading.
thread_local const abi::Module** loaded_by_program = nullptr;

void adopt_target(const abi::Module& module) {
  if (module.version != abi::kVersion) {
    usage_error("this program holds device code from another version of warpfuzz-cc; rebuild it");
  }
  const abi::Target* target = abi::find_target(module.target);
  if (program_target != nullptr && program_target != target) {
    usage_error("this program holds device code for both " + std::string(program_target->name) +
                " and " + module.target + "; build all of it with one --offload-arch");
  }
  program_target = target;
}

void create_variables(const abi::Module& module) {
  for (uint64_t i = 0; i < module.variables.size; ++i) {
    const abi::Variable& variable = module.variables[i];
    Object& object = objects().create(ObjectKind::kVariable, variable.bytes, variable.name);
    module.variable_addresses[i] = object.start;
    if (variable.initial == nullptr) {
      object.storage->assign(0, variable.bytes, {Content::Kind::kByte});
    } else {
      object.storage->write(0, variable.bytes, static_cast<const std::byte*>(variable.initial));
    }
  }
  for (const abi::Relocation& relocation : module.relocations) {
    auto* place =
        reinterpret_cast<void*>(module.variable_addresses[relocation.variable] + relocation.offset);
    uint64_t pointer = 0;
    copy(&pointer, place, sizeof pointer);
    pointer += module.variable_addresses[relocation.target];
    copy(place, &pointer, sizeof pointer);
  }
}

}  // namespace

const abi::Target& current_target() {
  return program_target != nullptr ? *program_target : *abi::find_target(abi::kDefaultHipTarget);
}

uint32_t multiprocessor_count() {
  const uint64_t most = options().multiprocessors;
  const uint32_t all = current_target().multiprocessors;
  return most != 0 && most < all ? most : all;
}

const abi::Module* find_module(std::string_view id) {
  const auto lock = lock_gpu();
  const auto found = std::ranges::find(modules(), id, &abi::Module::id);
  return found == modules().end() ? nullptr : *found;
}

std::vector<const abi::Module*> loaded_modules() {
  const auto lock = lock_gpu();
  return modules();
}

const abi::Module* load_module(const std::function<void()>& open_library) {
  const abi::Module* module = nullptr;
  loaded_by_program = &module;
  open_library();
  loaded_by_program = nullptr;
  return module;
}

void move_variable_to_host(const abi::Module& module, std::string_view name, void* host) {
  const auto* found = std::ranges::find(module.variables, name, &abi::Variable::name);
  if (found == module.variables.end()) return;
  uint64_t& address = module.variable_addresses[found - module.variables.begin()];
  if (register_host_memory(host, found->bytes))
    copy(host, reinterpret_cast<void*>(address), found->bytes);
  address = reinterpret_cast<uint64_t>(host);
}

const abi::Kernel* find_kernel(const abi::Module& module, std::string_view name) {
  const auto* found = std::ranges::find(module.kernels, name, &abi::Kernel::name);
  return found == module.kernels.end() ? nullptr : found;
}

std::optional<VariableInfo> find_variable(const abi::Module& module, std::string_view name) {
  const auto* found = std::ranges::find(module.variables, name, &abi::Variable::name);
  if (found == module.variables.end()) return std::nullopt;
  const uint64_t address = module.variable_addresses[found - module.variables.begin()];
  return VariableInfo{reinterpret_cast<void*>(address), found->bytes};
}

}  // namespace warpfuzz::device

using namespace warpfuzz::device;

void __wf_register_module(const warpfuzz::abi::Module* module) {
  const auto lock = lock_gpu();
  adopt_target(*module);
  create_variables(*module);
  if (loaded_by_program == nullptr) register_counters(module->counters);
  if (loaded_by_program != nullptr) *loaded_by_program = module;
  modules().push_back(module);
}

void __wf_unregister_module(const warpfuzz::abi::Module* module) {
  const auto lock = lock_gpu();
  if (std::erase(modules(), module) == 0) return;
  for (uint64_t i = 0; i < module->variables.size; ++i) {
    // A managed variable is registered host memory, which may outlive any one module.
    Object* object = objects().find(module->variable_addresses[i]);
    if (object != nullptr && object->kind == ObjectKind::kVariable) objects().destroy(*object);
  }
}
