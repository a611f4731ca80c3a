#pragma once

#include <cstddef>
#include <new>
#include <vector>

#include "plugins/common/nn/kernels.h"

namespace myna::nn {

/// Boost has the same, but a plugin must build with only Myna's headers and Eigen.
template <class T>
struct AlignedAllocator {
  using value_type = T;  // NOLINT(*-identifier-naming)
  static constexpr std::align_val_t kAlignment{kLanes * sizeof(float)};

  AlignedAllocator() = default;
  template <class Other>
  explicit AlignedAllocator(const AlignedAllocator<Other>& /*other*/) {}

  // NOLINTBEGIN(*-identifier-naming)
  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), kAlignment));
  }
  void deallocate(T* memory, std::size_t /*count*/) { ::operator delete(memory, kAlignment); }
  // NOLINTEND(*-identifier-naming)
  bool operator==(const AlignedAllocator&) const = default;
};

/// Floats that start on a vector boundary.
using Buffer = std::vector<float, AlignedAllocator<float>>;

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
