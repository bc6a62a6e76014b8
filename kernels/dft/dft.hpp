// Runs a planned Fourier transform in single precision.
#pragma once

#include <hip/hip_runtime_api.h>

#include "dft/descriptor.hpp"

namespace kernels::dft {

// Neither direction is scaled. A complex value is a pair of floats, real part first. `input` and
// `output` must be the same buffer exactly when the plan is in place; otherwise the input is kept.
Status execute(const Plan& plan, const float* input, float* output, void* workspace,
               size_t workspace_bytes, hipStream_t stream = nullptr);

}  // namespace kernels::dft
