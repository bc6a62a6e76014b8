// Runs a program's properties as GoogleTest tests.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "warpfuzz/warpfuzz.hpp"

namespace warpfuzz::detail {

// Null past the last property.
const char* property_name(size_t index);
// As `warpfuzz check --property NAME`. Returns its exit status.
int check_property(const char* name);

inline std::vector<std::string> property_names() {
  std::vector<std::string> names;
  while (const char* name = property_name(names.size())) names.emplace_back(name);
  return names;
}

}  // namespace warpfuzz::detail

// Write it once in a test program. Each property of the program becomes the test
// Properties/Warpfuzz.Holds/NAME, which runs as under `warpfuzz check`: in worker processes, so
// that a finding fails that test and the others go on.
#define WARPFUZZ_GTEST_PROPERTIES()                                                   \
  using Warpfuzz = ::testing::TestWithParam<std::string>;                             \
  TEST_P(Warpfuzz, Holds) {                                                           \
    EXPECT_EQ(::warpfuzz::detail::check_property(GetParam().c_str()), 0)              \
        << "see the report above";                                                    \
  }                                                                                   \
  INSTANTIATE_TEST_SUITE_P(Properties, Warpfuzz,                                      \
                           ::testing::ValuesIn(::warpfuzz::detail::property_names()), \
                           [](const auto& test) { return test.param; })
