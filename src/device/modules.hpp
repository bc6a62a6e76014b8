// The compiled device code that a program has loaded: its target, kernels and variables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "abi/module.hpp"
#include "abi/targets.hpp"

namespace warpfuzz::device {

// The target that the program was built for; the default HIP target if it has no device code.
const abi::Target& current_target();
// How many the runtime reports: the target's, or fewer if the options say so.
uint32_t multiprocessor_count();

// Modules register themselves before any ordinary constructor of their program or library runs.
const abi::Module* find_module(std::string_view id);
std::vector<const abi::Module*> loaded_modules();

// Returns the module that registers itself during the call, if any. libFuzzer is not given its
// counters, because it may be unloaded.
const abi::Module* load_module(const std::function<void()>& open_library);

// Makes `host` the storage of a variable on both sides, as a managed variable of CUDA needs.
void move_variable_to_host(const abi::Module& module, std::string_view name, void* host);

// Both take the mangled name on the device side.
const abi::Kernel* find_kernel(const abi::Module& module, std::string_view name);
struct VariableInfo {
  void* address;  // In device memory.
  size_t bytes;
};
std::optional<VariableInfo> find_variable(const abi::Module& module, std::string_view name);

}  // namespace warpfuzz::device
