// Sums of probabilities that are held as their logarithms, in double precision.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace reference {

inline constexpr double kLogZero = -std::numeric_limits<double>::infinity();

inline double log_add(double a, double b) {
  const double larger = std::max(a, b);
  return larger == kLogZero ? larger : larger + std::log1p(std::exp(std::min(a, b) - larger));
}

}  // namespace reference
