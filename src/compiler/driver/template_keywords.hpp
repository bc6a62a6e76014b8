// nvcc lets a template call `Traits<T>::convert<4>(x)` without the keyword `template`, and much
// CUDA code does. Clang has no flag for that, so it is shown copies of those files with the
// keyword.
#pragma once

#include <map>

#include "compiler/driver/files.hpp"
#include "compiler/driver/text.hpp"

namespace warpfuzz::driver {

class TemplateKeywords {
 public:
  // Adds the keyword where clang's messages show that it is missing. False if that is nowhere.
  bool add(const std::string& messages);
  // The flags that make clang read the copies. Reports still name the files themselves.
  Words flags() const;

 private:
  Scratch scratch_;
  std::map<Path, Path> copies_;
};

}  // namespace warpfuzz::driver
