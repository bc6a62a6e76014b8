#include "findings/sites.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace warpfuzz::inline findings {
namespace {

// libstdc++ refuses a name of over 1,024 characters, as CUTLASS's kernels have. Their start still
// names the template. Returns `name` if it does not.
std::string template_named_by(const std::string& name) {
  std::string parts;
  size_t at = name.starts_with("_ZN") ? 3 : 2;
  while (at < name.size() && name[at] != 'I') {
    if (name[at] == 'L') ++at;  // It is static.
    char* end = nullptr;
    const size_t length = std::strtoul(name.c_str() + at, &end, 10);
    if (length == 0 || length > name.size()) return name;
    at = end - name.c_str();
    const std::string part = name.substr(at, length);
    if (!part.starts_with("_GLOBAL__N")) parts += (parts.empty() ? "" : "::") + part;
    at += length;
  }
  return at < name.size() && !parts.empty() ? parts + "<...>" : name;
}

}  // namespace

std::string coordinates(const std::array<uint32_t, 3>& value) {
  return '(' + std::to_string(value[0]) + ',' + std::to_string(value[1]) + ',' +
         std::to_string(value[2]) + ')';
}

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> text(
      __cxxabiv1::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  if (text) return text.get();
  // libstdc++ 12 knows neither _Float16 nor __bf16, which kernels often take. It knows an older
  // code for the first, and a type that no kernel takes can stand in for the second.
  for (const auto& [code, known] : {std::pair("DF16_", "Dh"), std::pair("DF16b", "Df")}) {
    const size_t at = name.rfind(code);
    if (at == std::string::npos) continue;
    std::string older = demangle(std::string(name).replace(at, 5, known));
    for (size_t i = 0; (i = older.find("decimal32", i)) != std::string::npos;)
      older.replace(i, 9, "__bf16");
    return older.starts_with("_Z") ? name : older;
  }
  return template_named_by(name);
}

Stack stack_of(const abi::Module& module, uint32_t site) {
  // Device code has no program counter that a symbolizer could use, so sites stand in for one.
  constexpr uint64_t kFirstPc = 0x1000;
  Stack stack;
  for (; site != 0 && site < module.sites.size; site = module.sites[site].caller) {
    const abi::Site& place = module.sites[site];
    stack.push_back({kFirstPc + 16 * uint64_t{site}, demangle(module.strings + place.function),
                     module.strings + place.file, place.line, place.column});
  }
  return stack;
}

Frame frame_of(const abi::Kernel& kernel) {
  const Stack definition = stack_of(*kernel.module, kernel.site);
  Frame frame = definition.empty() ? Frame{} : definition.back();
  frame.function = demangle(kernel.name);
  return frame;
}

}  // namespace warpfuzz::inline findings
