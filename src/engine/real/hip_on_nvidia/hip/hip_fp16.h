// HIP's half types have CUDA's names.
#pragma once

#include <cuda_fp16.h>
