#include "compiler/sites.hpp"

#include <llvm/Support/Path.h>

#include "abi/memory.hpp"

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

}  // namespace

uint32_t Sites::intern(StringRef text) {
  const auto [entry, is_new] = string_offsets_.try_emplace(text, strings_.size());
  if (is_new) strings_.append(text).push_back('\0');
  return entry->second;
}

uint32_t Sites::of(const DILocation* location) {
  if (location == nullptr) return 0;
  if (const auto known = numbers_.find(location); known != numbers_.end()) return known->second;
  const uint32_t caller = of(location->getInlinedAt());
  if (sites_.size() > abi::kSiteMask) return caller;
  const DISubprogram* function = location->getScope()->getSubprogram();
  const StringRef name =
      function->getLinkageName().empty() ? function->getName() : function->getLinkageName();
  const uint32_t line = location->getLine() != 0 ? location->getLine() : function->getLine();
  sites_.push_back({intern(name), intern(path_of(*location)), line, location->getColumn(), caller});
  return numbers_[location] = sites_.size() - 1;
}

uint32_t Sites::of(const Instruction& instruction) {
  for (const Instruction* near = &instruction; near != nullptr; near = near->getPrevNode()) {
    if (has_line(*near)) return of(near->getDebugLoc().get());
  }
  for (const Instruction* near = &instruction; near != nullptr; near = near->getNextNode()) {
    if (has_line(*near)) return of(near->getDebugLoc().get());
  }
  return instruction.getDebugLoc() ? of(instruction.getDebugLoc().get())
                                   : of(*instruction.getFunction());
}

uint32_t Sites::of(const Function& function) {
  DISubprogram* source = function.getSubprogram();
  return source == nullptr
             ? 0
             : of(DILocation::get(function.getContext(), source->getLine(), 0, source));
}

}  // namespace warpfuzz::compiler
