#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string_view>

namespace myna {

/// Whether a cell is a number in some notation.
bool IsNumber(std::string_view cell);

/// How a table writes its numbers, as far as its cells show. A cell such as 1,200 shows nothing,
/// since its mark may be decimal or part thousands; it is read only if other cells settle that.
class Notation {
 public:
  /// `given` is the decimal mark, if the user knows it.
  Notation(char separator, std::optional<char> given);

  void Observe(size_t column, std::string_view cell);
  /// Keeps the decimal mark from changing, if it is known.
  void Settle() { settled_ = mark(); }

  std::optional<char> mark() const;
  std::optional<double> Parse(std::string_view cell) const;

 private:
  bool DoubtsPoints() const;

  char separator_;
  bool given_;
  std::optional<char> settled_;
  int64_t points_ = 0;  // The cells that can only have a decimal point,
  int64_t commas_ = 0;  // or a decimal comma.
  bool grouped_ = false;
  // The columns that have whole numbers, and ones such as 1.200.
  std::set<size_t> whole_;
  std::set<size_t> doubtful_;
  bool mixed_ = false;  // Whether a column has both.
};

}  // namespace myna
