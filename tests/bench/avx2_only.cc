// Preloaded into a program, this holds its Highway kernels to AVX2.
#include <hwy/targets.h>

namespace {

// A better instruction set has a lower bit.
[[gnu::constructor]] void HoldToAvx2() { hwy::DisableTargets(HWY_AVX2 - 1); }

}  // namespace
