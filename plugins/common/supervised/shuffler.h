#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/random.h"

namespace myna {

/// Deals out minibatches. Each epoch is a fresh permutation of the samples, less the few that would
/// not fill a last batch. A step's batch depends only on the stream and the step's number.
class Shuffler {
 public:
  /// `batch_size` is at most `samples`. The first call of Next gives the batch of step
  /// `first_step`.
  Shuffler(int samples, int batch_size, Random stream, int64_t first_step);

  /// The result is valid until the next call.
  std::span<const int> Next();

 private:
  int batch_size_;
  Random stream_;
  Random random_;
  int64_t epoch_;
  int dealt_;
  std::vector<int> order_;
};

}  // namespace myna
