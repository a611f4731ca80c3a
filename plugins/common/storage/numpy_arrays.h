#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/format.h"

namespace myna {

inline constexpr std::string_view kNumpyMagic = "\x93NUMPY";

/// The type of an array's items, as NumPy writes it, such as "<f4".
class NumpyType {
 public:
  explicit NumpyType(std::string name);

  const std::string& name() const { return name_; }
  /// Whether they are plain numbers or flags.
  bool numeric() const { return convert_ != nullptr; }
  /// The bytes of an item; 0 unless it is a number, a flag or a string.
  size_t size() const { return size_; }
  /// Converts numeric items, and may overwrite their bytes.
  void Convert(char* bytes, std::span<double> values) const;

 private:
  std::string name_;
  size_t size_ = 0;
  void (*convert_)(const char* bytes, std::span<double> values) = nullptr;
};

/// Puts the values of an array whose first axis runs fastest in the order where its last does.
void ToRowMajor(std::span<const int64_t> shape, std::span<double> values);

/// An array in NumPy's .npy format, of which only the header has been read.
class NumpyArray {
 public:
  /// Returns a source of the file's bytes, from its start. Each call of that fills a buffer, or
  /// throws.
  using Opener = std::function<std::function<void(char* into, size_t count)>()>;

  /// @throws std::runtime_error if the header is damaged, or promises more than `bytes` hold.
  NumpyArray(Opener open, uint64_t bytes);

  const NumpyType& type() const { return type_; }
  const std::vector<int64_t>& shape() const { return shape_; }
  /// Returns it with the first `row_axes` axes as rows, and the others as columns. Strings are
  /// read only as labels, and anything else that is not numeric, such as a pickle, never.
  Series ToSeries(const std::string& name, size_t row_axes = 1) const;

 private:
  void Load(std::span<double> values) const;
  std::vector<std::string> Items() const;

  Opener open_;
  NumpyType type_{""};
  bool column_major_ = false;
  std::vector<int64_t> shape_;
  size_t header_size_ = 0;
};

/// Returns the bytes of a .npy file, whose `type` is such as "<f8".
std::string NumpyFile(std::string_view type, const std::vector<int64_t>& shape,
                      std::string_view bytes);

}  // namespace myna
