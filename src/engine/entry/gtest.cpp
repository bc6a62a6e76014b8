// What warpfuzz/gtest.hpp calls. It does not include GoogleTest, so the engine does not need it.
#include <cerrno>

#include "engine/entry/entry.hpp"
#include "engine/running/properties.hpp"

namespace warpfuzz::detail {

const char* property_name(size_t index) {
  const auto& all = engine::properties();
  return index < all.size() ? all[index].name.c_str() : nullptr;
}

// The main is GoogleTest's, so the program itself cannot replay a case.
int check_property(const char* name) {
  const std::string again = "warpfuzz replay SOURCES";
  return engine::run_program(program_invocation_name,
                             {"check", "--property", name, "--internal-replay", again},
                             engine::program_drivers());
}

}  // namespace warpfuzz::detail
