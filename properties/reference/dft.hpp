// Packed batches of Fourier transforms through FFTW, in double precision.
#pragma once

#include <fftw3.h>

#include <cstddef>
#include <vector>

#include "dft/descriptor.hpp"

namespace reference {

// A complex value is two neighbouring doubles, in the input and in the result.
inline std::vector<double> dft(const kernels::dft::Descriptor& descriptor, bool forward,
                               std::vector<double> input, size_t output_size) {
  std::vector<double> output(output_size);
  const std::vector<int> lengths(descriptor.lengths.begin(), descriptor.lengths.end());
  const int rank = static_cast<int>(lengths.size());
  const int batch = static_cast<int>(descriptor.batch);
  const int in_size = static_cast<int>(input.size()) / batch;
  const int out_size = static_cast<int>(output.size()) / batch;
  auto* complex_in = reinterpret_cast<fftw_complex*>(input.data());
  auto* complex_out = reinterpret_cast<fftw_complex*>(output.data());

  fftw_plan plan = nullptr;
  if (descriptor.signal == kernels::dft::Signal::kComplex) {
    plan = fftw_plan_many_dft(rank, lengths.data(), batch, complex_in, nullptr, 1, in_size / 2,
                              complex_out, nullptr, 1, out_size / 2,
                              forward ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE);
  } else if (forward) {
    plan = fftw_plan_many_dft_r2c(rank, lengths.data(), batch, input.data(), nullptr, 1, in_size,
                                  complex_out, nullptr, 1, out_size / 2, FFTW_ESTIMATE);
  } else {
    plan = fftw_plan_many_dft_c2r(rank, lengths.data(), batch, complex_in, nullptr, 1, in_size / 2,
                                  output.data(), nullptr, 1, out_size, FFTW_ESTIMATE);
  }
  fftw_execute(plan);
  fftw_destroy_plan(plan);
  return output;
}

}  // namespace reference
