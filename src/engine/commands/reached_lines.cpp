#include "engine/commands/reached_lines.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "abi/deferred.hpp"
#include "engine/running/gpu.hpp"
#include "findings/function_names.hpp"
#include "findings/sites.hpp"

namespace warpfuzz::engine {
namespace {

// A line counts as reached when code that was inlined into it is.
std::string lines_of(const abi::Module& module, const std::vector<uint8_t>& written, bool all) {
  std::map<std::string_view, std::map<uint32_t, bool>> files;
  for (const abi::CoveredSite& covered : module.covered_sites) {
    const bool reached = module.counters[covered.counter] != 0;
    if (!all && (!reached || written[covered.counter] != 0)) continue;
    for (uint32_t index = covered.site; index != 0; index = module.sites[index].caller) {
      const abi::Site& site = module.sites[index];
      if (site.line != 0) files[module.strings + site.file][site.line] |= reached;
    }
  }
  std::string text;
  for (const auto& [file, lines] : files) {
    text += "SF:" + std::string(file) + "\n";
    for (const auto& [line, reached] : lines)
      text += "DA:" + std::to_string(line) + (reached ? ",1\n" : ",0\n");
  }
  return text;
}

// A kernel has no lines until it is compiled, so its name must stand for them.
std::string kernels_of(const abi::Module& module) {
  std::string text;
  for (const abi::Kernel& kernel : module.kernels) {
    text += "SF:" + std::string(module.strings + module.sites[kernel.site].file) +
            (abi::is_deferred(kernel) ? "\nFNDA:0," : "\nFNDA:1,") +
            qualified_name(demangle(kernel.name)) + "\n";
  }
  return text;
}

}  // namespace

void DeviceTrace::update() {
  std::string text;
  for (const abi::Module* module : current_gpu().modules()) {
    auto [entry, is_new] = written_.try_emplace(module);
    std::vector<uint8_t>& written = entry->second;
    const std::span<const uint8_t> counters(module->counters.items, module->counters.size);
    is_new |= written.size() != counters.size();  // It has taken the address of an unloaded one.
    if (is_new) {
      written.assign(counters.size(), 0);
      text += kernels_of(*module);
    }
    uint8_t has_more = 0;
    for (size_t i = 0; i < counters.size(); ++i) has_more |= counters[i] & ~written[i];
    if (!is_new && has_more == 0) continue;
    text += lines_of(*module, written, is_new);
    for (size_t i = 0; i < counters.size(); ++i) written[i] |= counters[i] != 0 ? UINT8_MAX : 0;
  }
  if (!text.empty())
    std::ofstream(folder_ + "/" + std::to_string(getpid()) + ".device", std::ios::app) << text;
}

ReachedLines::ReachedLines(const Trial& trial, Worker& worker)
    : trial_(trial), worker_(worker), device_(trial.settings.work_folder) {
  if (trial.settings.work_folder.empty()) return;
  if (trial.drivers.profile_counters.size() <= worker.journal().host_counts.size())
    host_ = trial.drivers.profile_counters;
  worker.options().runner.after_case = [this] { after_case(); };
}

// llvm-cov works some counts out by subtraction, so they must be true sums.
void ReachedLines::after_case() {
  // A case that is skipped has been counted for the whole block that it left halfway. Its process
  // ends, and takes those counts along.
  if (!trial_.known.empty() || worker_.journal().unsupported) return;
  device_.update();
  uint64_t* sums = worker_.journal().host_counts.data();
  for (size_t i = 0; i < host_.size(); ++i) sums[i] += std::exchange(host_[i], 0);
}

// The profile's runtime writes this process's counters, and adds them to those in its file.
ReachedLines::~ReachedLines() {
  worker_.stop();
  if (host_.empty()) return;
  std::copy_n(worker_.journal().host_counts.begin(), host_.size(), host_.begin());
  trial_.drivers.write_profile();
  std::ranges::fill(host_, 0);
}

}  // namespace warpfuzz::engine
