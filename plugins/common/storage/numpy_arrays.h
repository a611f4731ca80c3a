#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/format.h"

namespace myna {

inline constexpr std::string_view kNumpyMagic = "\x93NUMPY";

/// An array in NumPy's .npy format, of which only the header has been read.
class NumpyArray {
 public:
  /// Returns a source of the file's bytes, from its start. Each call of that fills a buffer, or
  /// throws.
  using Opener = std::function<std::function<void(char* into, size_t count)>()>;

  /// @throws std::runtime_error if the header is damaged, or promises more than `bytes` hold.
  NumpyArray(Opener open, uint64_t bytes);

  /// Whether it holds plain numbers or flags. Anything else, such as a pickle, is never read.
  bool numeric() const { return convert_ != nullptr; }
  const std::string& type() const { return type_; }
  const std::vector<int64_t>& shape() const { return shape_; }
  /// Returns it with the first `row_axes` axes as rows, and the others as columns.
  Series ToSeries(std::string name, size_t row_axes = 1) const;

 private:
  void Load(std::span<double> values) const;

  Opener open_;
  std::string type_;
  bool column_major_ = false;
  std::vector<int64_t> shape_;
  size_t header_size_ = 0;
  size_t item_size_ = 0;
  void (*convert_)(const char* bytes, std::span<double> values) = nullptr;
};

/// Returns the bytes of a .npy file, whose `type` is such as "<f8".
std::string NumpyFile(std::string_view type, const std::vector<int64_t>& shape,
                      std::string_view bytes);

}  // namespace myna
