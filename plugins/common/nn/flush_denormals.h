#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace myna::nn {

/// While it lives, this thread treats denormal numbers as zero. Adam's moments for a dead unit
/// decay into them, and on x86 each such operation can cost a hundred cycles.
class FlushDenormals {
 public:
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

#ifdef __x86_64__
  FlushDenormals() : saved_(_mm_getcsr()) { _mm_setcsr(saved_ | kFlushInputsAndResults); }
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned kFlushInputsAndResults = 0x8040;

  unsigned saved_;
#else
  FlushDenormals() {}
#endif
};

}  // namespace myna::nn
