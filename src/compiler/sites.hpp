// Numbers the places in the source that findings can name.
#pragma once

#include "abi/module.hpp"
#include "compiler/llvm.hpp"

namespace warpfuzz::compiler {

class Sites {
 public:
  // Zero, "nowhere", for no location and once the numbers have run out.
  uint32_t of(const llvm::DILocation* location);
  // The instruction's own location, or that of the nearest one in its block.
  uint32_t of(const llvm::Instruction& instruction);
  uint32_t of(const llvm::Function& function);

  const std::vector<abi::Site>& all() const { return sites_; }
  const std::string& strings() const { return strings_; }

 private:
  uint32_t intern(llvm::StringRef text);

  std::vector<abi::Site> sites_{abi::Site{}};
  std::string strings_{'\0'};
  llvm::StringMap<uint32_t> string_offsets_;
  llvm::DenseMap<const llvm::DILocation*, uint32_t> numbers_;
};

}  // namespace warpfuzz::compiler
