// Sizes and offsets that remember an overflow, so that a formula needs one test at its end.
#pragma once

#include <cstdint>

namespace kernels {

class CheckedSize {
 public:
  CheckedSize(int64_t value) : value_(value) {}

  bool fits() const { return fits_; }
  // Meaningful only if the size fits.
  int64_t value() const { return value_; }

  friend CheckedSize operator+(CheckedSize a, CheckedSize b) {
    const bool overflowed = __builtin_add_overflow(a.value_, b.value_, &a.value_);
    a.fits_ = a.fits_ && b.fits_ && !overflowed;
    return a;
  }

  friend CheckedSize operator*(CheckedSize a, CheckedSize b) {
    const bool overflowed = __builtin_mul_overflow(a.value_, b.value_, &a.value_);
    a.fits_ = a.fits_ && b.fits_ && !overflowed;
    return a;
  }

  CheckedSize rounded_up_to(int64_t multiple) const {
    const int64_t rest = value_ % multiple;
    return rest == 0 ? *this : *this + (multiple - rest);
  }

 private:
  int64_t value_;
  bool fits_ = true;
};

}  // namespace kernels
