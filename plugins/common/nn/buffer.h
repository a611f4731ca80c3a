#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <vector>

#include "plugins/common/nn/kernels.h"

namespace myna::nn {

/// Floats that start on a vector boundary.
using Buffer =
    std::vector<float, boost::alignment::aligned_allocator<float, kLanes * sizeof(float)>>;

/// Returns the distance between the starts of rows that have this many columns.
inline std::ptrdiff_t Stride(int columns) {
  const std::ptrdiff_t padded = (std::ptrdiff_t{columns} + kLanes - 1) / kLanes * kLanes;
  // Rows a large power of two apart would all compete for a few sets of the cache.
  return padded % (8 * kLanes) == 0 ? padded + kLanes : padded;
}

/// Memory for the length of a call, from a pool that each thread keeps. Calls may nest, as when a
/// loss runs another network.
class Scratch {
 public:
  explicit Scratch(std::size_t floats);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  /// Hands out the next part, whose contents are left over from earlier use.
  Block Take(int rows, int columns);

 private:
  Buffer buffer_;
  std::size_t used_ = 0;
};

}  // namespace myna::nn
