// Sums each row of a matrix on the GPU.
#pragma once

// `matrix` holds rows * width values and `sums` gets one for each row. Both are in device memory.
void row_sums(const int* matrix, int* sums, int rows, int width);
