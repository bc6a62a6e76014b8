#include "compiler/ir/sites.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Path.h>

#include <bit>

#include "compiler/ir/emitter.hpp"

namespace warpfuzz::compiler {

using namespace llvm;

namespace {

SmallString<128> path_of(const DILocation& location) {
  SmallString<128> path = location.getFilename();
  if (!sys::path::is_absolute(path)) {
    path = location.getDirectory();
    sys::path::append(path, location.getFilename());
  }
  sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return path;
}

bool has_line(const Instruction& instruction) {
  return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

const DILocation* nearest_location(const Instruction& instruction) {
  for (const Instruction* near = &instruction; near != nullptr; near = near->getPrevNode()) {
    if (has_line(*near)) return near->getDebugLoc().get();
  }
  for (const Instruction* near = &instruction; near != nullptr; near = near->getNextNode()) {
    if (has_line(*near)) return near->getDebugLoc().get();
  }
  return instruction.getDebugLoc().get();
}

uint32_t width_of(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

auto key_of(const DILocation& location, bool writes) {
  return std::tuple(location.getScope(), location.getLine(), location.getColumn(), writes);
}

constexpr StringLiteral kSiteMark = "wf.site";

}  // namespace

uint32_t Sites::intern(StringRef text) {
  const auto [entry, is_new] = string_offsets_.try_emplace(text, strings_.size());
  if (is_new) strings_.append(text).push_back('\0');
  return entry->second;
}

uint32_t Sites::of(const DILocation* location, abi::AccessFacts facts) {
  if (location == nullptr) return 0;
  const std::pair key(location, std::bit_cast<uint64_t>(facts));
  if (const auto known = numbers_.find(key); known != numbers_.end()) return known->second;
  const uint32_t caller = of(location->getInlinedAt());
  if (sites_.size() > abi::kSiteMask) {
    if (!std::exchange(has_run_out_, true)) {
      errs() << "warning: the device code of one file has more than " << abi::kSiteMask
             << " places once inlined. The rest are checked, but their findings name a caller or "
                "only the kernel, and may be merged. Split the file.\n";
    }
    return caller;
  }
  const DISubprogram* function = location->getScope()->getSubprogram();
  const StringRef name =
      function->getLinkageName().empty() ? function->getName() : function->getLinkageName();
  const uint32_t line = location->getLine() != 0 ? location->getLine() : function->getLine();
  // The demangler of libstdc++, which reports use, refuses a longer name.
  constexpr size_t kLongestMangled = 1024;
  const uint32_t text = name.size() > kLongestMangled ? intern(demangle(name)) : intern(name);
  sites_.push_back({text, intern(path_of(*location)), line, location->getColumn(), caller, facts});
  return numbers_[key] = sites_.size() - 1;
}

uint32_t Sites::of(const Instruction& instruction) {
  if (const uint32_t described = mark_of(instruction, kSiteMark)) return described;
  const DILocation* location = nearest_location(instruction);
  return location != nullptr ? of(location) : of(*instruction.getFunction());
}

void Sites::measure_accesses(const Module& module) {
  const auto measure = [&](const Instruction& access, bool writes, uint32_t bytes) {
    if (!has_line(access)) return;
    uint32_t& width =
        widths_.try_emplace(key_of(*access.getDebugLoc(), writes), bytes).first->second;
    if (width != bytes) width = 0;
  };
  for (const Function& function : module) {
    for (const Instruction& access : instructions(function)) {
      if (isa<LoadInst, StoreInst>(access))
        measure(access, isa<StoreInst>(access), width_of(access));
      const auto* range = dyn_cast<MemIntrinsic>(&access);
      const auto* length = range != nullptr ? dyn_cast<ConstantInt>(range->getLength()) : nullptr;
      if (length == nullptr) continue;
      measure(access, true, length->getZExtValue());
      if (isa<MemTransferInst>(range)) measure(access, false, length->getZExtValue());
    }
  }
}

void Sites::describe(Instruction& access, abi::AccessFacts facts) {
  facts.bytes = width_of(access);
  if (has_line(access)) {
    facts.bytes = std::max(facts.bytes,
                           widths_.lookup(key_of(*access.getDebugLoc(), isa<StoreInst>(access))));
  }
  set_mark(access, kSiteMark, of(nearest_location(access), facts));
}

uint32_t Sites::of(const Function& function) {
  DISubprogram* source = function.getSubprogram();
  return source == nullptr
             ? 0
             : of(DILocation::get(function.getContext(), source->getLine(), 0, source));
}

}  // namespace warpfuzz::compiler
