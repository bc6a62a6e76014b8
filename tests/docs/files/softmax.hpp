// The library that the README's property tests.
#pragma once

void softmax(const float* in, float* out, int rows, int width);
