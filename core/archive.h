#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/matrix.h"

namespace myna {

/// An array in the terms of the safetensors format.
struct Tensor {
  std::string type;  ///< "F32", "F64", "I64" or "U8".
  std::vector<int64_t> shape;
  std::string bytes;

  bool operator==(const Tensor&) const = default;
};

/// Named arrays, in which components save their state. Copies and scopes share one store. T is
/// float, double or int64_t.
///
/// The getters throw InputError if an entry is missing or has another type or shape.
class Archive {
 public:
  using Tensors = std::map<std::string, Tensor>;

  /// `source` names the file, for messages.
  explicit Archive(Tensors tensors = {}, std::string source = "the saved state");

  /// Returns a view whose names start with "name.", for a nested component.
  Archive Scope(std::string_view name) const;
  const Tensors& tensors() const { return *tensors_; }

  template <class T>
  void Put(std::string_view name, std::span<const T> values, const std::vector<int64_t>& shape);
  /// Copies into `values`, if the entry has exactly this shape.
  template <class T>
  void Get(std::string_view name, std::span<T> values, const std::vector<int64_t>& shape) const;

  template <class T>
  void Put(std::string_view name, const std::vector<T>& values) {
    Put<T>(name, values, {std::ssize(values)});
  }
  /// Keeps the size of `values`.
  template <class T>
  void Get(std::string_view name, std::vector<T>& values) const {
    Get<T>(name, values, {std::ssize(values)});
  }

  template <class T>
  void Put(std::string_view name, const Table<T>& table) {
    Put<T>(name, table.values(), {table.rows(), table.columns()});
  }
  /// Keeps the columns of `table`, and takes the entry's rows.
  template <class T>
  void Get(std::string_view name, Table<T>& table) const {
    table.Resize(Length(name));
    Get<T>(name, table.values(), {table.rows(), table.columns()});
  }

  /// For entries that files of an earlier version lack.
  bool Has(std::string_view name) const { return tensors_->contains(prefix_ + std::string(name)); }

  void PutInteger(std::string_view name, int64_t value);
  int64_t GetInteger(std::string_view name) const;
  void PutNumber(std::string_view name, double value);
  double GetNumber(std::string_view name) const;
  void PutText(std::string_view name, std::string_view text);
  std::string GetText(std::string_view name) const;

 private:
  const Tensor& At(std::string_view name) const;
  int64_t Length(std::string_view name) const;

  std::shared_ptr<Tensors> tensors_;
  std::string source_;
  std::string prefix_;
};

}  // namespace myna
