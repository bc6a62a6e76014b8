// The functions that the manual's properties call.
#pragma once

#include <cstdint>
#include <vector>

using Numbers = std::vector<int64_t>;

// Accepts the layouts of 4-byte elements whose axes nest.
bool validate(const Numbers& lengths, const Numbers& strides, int64_t offset);
void copy_matrix(const float* in, const Numbers& in_strides, float* out, const Numbers& out_strides,
                 int rows, int width);
void add_one(const uint32_t* in, uint32_t* out, uint32_t count);
// Refuses a beam outside 1 to 128.
bool first_tokens(int beam, int* tokens);
