// Matrices that are safe to pass between libraries. Eigen's own allocator depends on the compiler's
// vector flags, so nothing here owns memory through Eigen: views borrow it, and Table uses
// std::vector.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

namespace myna {

namespace internal {

template <class T, class Plain>
using LikeConst = std::conditional_t<std::is_const_v<T>, const Plain, Plain>;

template <class T>
using RowsMap = Eigen::Map<LikeConst<T, Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic,
                                                      Eigen::Dynamic, Eigen::RowMajor>>,
                           Eigen::Unaligned, Eigen::OuterStride<>>;

}  // namespace internal

template <class T>
using Column = Eigen::Map<internal::LikeConst<T, Eigen::VectorX<std::remove_const_t<T>>>>;

/// A borrowed row-major matrix, one sample a row. As with any Eigen::Map, assigning to it writes
/// through to the memory.
template <class T>
class Rows : public internal::RowsMap<T> {
 public:
  using Map = internal::RowsMap<T>;
  using Map::operator=;

  Rows(T* data, Eigen::Index rows, Eigen::Index columns, Eigen::Index stride)
      : Map(data, rows, columns, Eigen::OuterStride<>(stride)) {}
  Rows(T* data, Eigen::Index rows, Eigen::Index columns) : Rows(data, rows, columns, columns) {}

  /// Views a row-major Eigen matrix, map or block. Anything that needs a copy does not compile.
  template <class Matrix>
    requires(std::remove_cvref_t<Matrix>::IsRowMajor != 0) && requires(Matrix m) { m.data(); }
  Rows(Matrix&& matrix)  // NOLINT(*-explicit-constructor, *-forwarding-reference-overload)
      : Rows(matrix.data(), matrix.rows(), matrix.cols(), matrix.outerStride()) {}

  /// Returns one row as a column vector.
  Column<T> operator[](Eigen::Index row) const {
    return {const_cast<T*>(this->data()) + (row * this->outerStride()), this->cols()};
  }
};

using MatrixView = Rows<const double>;
using MatrixSpan = Rows<double>;
using VectorView = Column<const double>;
using VectorSpan = Column<double>;

/// Returns a view of contiguous numbers, such as a std::vector or a VectorSpan.
template <class Numbers>
VectorView View(const Numbers& numbers) {
  return {numbers.data(), static_cast<Eigen::Index>(numbers.size())};
}

/// An owning row-major matrix that can grow by rows. New entries are zero.
template <class T = double>
class Table {
 public:
  Table() = default;
  Table(std::ptrdiff_t rows, std::ptrdiff_t columns) : columns_(columns) { Resize(rows); }

  /// Copies any Eigen expression.
  template <class Derived>
  explicit Table(const Eigen::DenseBase<Derived>& matrix) : Table(matrix.rows(), matrix.cols()) {
    span() = matrix.derived().matrix().template cast<T>();
  }

  std::ptrdiff_t rows() const { return rows_; }
  std::ptrdiff_t columns() const { return columns_; }
  std::span<const T> values() const { return values_; }
  std::span<T> values() { return values_; }
  Rows<const T> view() const { return {values_.data(), rows_, columns_}; }
  Rows<T> span() { return {values_.data(), rows_, columns_}; }
  Column<const T> operator[](std::ptrdiff_t row) const { return view()[row]; }
  Column<T> operator[](std::ptrdiff_t row) { return span()[row]; }

  void Reserve(std::ptrdiff_t rows) { values_.reserve(rows * columns_); }
  void Resize(std::ptrdiff_t rows) {
    values_.resize(rows * columns_);
    rows_ = rows;
  }
  void Append(const Column<const T>& row) {
    values_.insert(values_.end(), row.data(), row.data() + columns_);
    ++rows_;
  }

 private:
  std::vector<T> values_;
  std::ptrdiff_t rows_ = 0;
  std::ptrdiff_t columns_ = 0;
};

}  // namespace myna
