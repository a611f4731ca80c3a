#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/component.h"
#include "core/dataset.h"

namespace myna {

/// What Series::Unreadable throws.
class UnreadableError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An array in a file: a column of a table, or several that share a name. Nothing need be read
/// until it is asked for, so images and columns that nobody chose cost nothing.
struct Series {
  std::string name;
  int64_t rows = 0;
  int width = 1;
  /// Fills `into` from row `first` on, with NaN for a cell that is empty or not a number. After one
  /// call has returned, several threads may call it at once.
  std::function<void(int64_t first, MatrixSpan into)> read;
  /// Returns a cell as it was written, if the column holds text.
  std::function<std::string(int64_t row)> text{};
  /// Says where a row is in the file, such as "line 12". By default, "row N" from 0.
  std::function<std::string(int64_t row)> place{};
  /// A name for each column, if the file gives them.
  std::vector<std::string> columns{};
  /// Returns a string for each row, equal only where the cells are. It tells episodes apart where
  /// doubles cannot: ids above 2^53, text, or 1.1 and 1.10.
  std::function<std::vector<std::string>()> labels{};
  bool image = false;  ///< If so, it is left out unless an option names it in full.

  /// Returns a series that calls `load` once, to fill all its rows.
  static Series Lazy(std::string name, int64_t rows, int width,
                     std::function<void(MatrixSpan)> load);
  /// Returns one that cannot be read, so that it is refused if it is chosen and does not go
  /// missing.
  static Series Unreadable(std::string name, int64_t rows, std::string_view complaint);
  /// Returns some of its rows.
  Series Slice(int64_t first, int64_t count) const;
};

/// Series whose rows line up. Observations may have one row more than the others.
struct Sheet {
  std::vector<Series> series;
  /// Names the episode, if the sheet is exactly one. Otherwise its columns say where episodes end.
  std::string episode{};
};

/// What a file holds. Series get their roles from their names, as docs/demonstrations.md lists
/// them.
struct Document {
  std::vector<Sheet> sheets;
  bool named = true;  ///< If not, each series is called by its position.
  /// Names or patterns, where the usual ones would pick too much.
  std::vector<std::string> observations{};
  std::vector<std::string> actions{};
  std::optional<Space> action_space{};
  std::vector<std::string> notes{};
  /// Whatever else the file holds, which has no series. The user is told that it was not used.
  std::vector<std::string> left_out{};
  std::optional<double> rate{};  ///< Steps a second.
  bool ordered = false;          ///< Whether the file itself says in what order its series go.
};

/// Whether a series of this name has the role when no option says otherwise. A flag or a
/// probability that is named after the actions, such as action_is_pad, is no action.
bool IsObservationName(std::string_view name);
bool IsActionName(std::string_view name);
/// Whether an array, whose first axis is the steps, holds pictures or depth maps.
bool IsImage(std::string_view name, std::span<const int64_t> shape, size_t item_bytes);

/// A file or folder to read.
struct DataSource {
  std::filesystem::path path;
  std::string extension;  ///< In lower case, with its dot.
  std::string head;       ///< A file's first bytes.
  double size_limit;      ///< The most bytes that it may unpack to.

  /// @throws InputError if the path cannot be read, is empty, or is a known impostor.
  static DataSource Open(const std::filesystem::path& path, double size_limit);

  /// Returns `read()`. Any other exception from it becomes an InputError that names this source. A
  /// format reads each file of a folder this way, so that a fault is reported as that file's.
  template <class Reader>
  auto Reading(const Reader& read) const {
    try {
      return read();
    } catch (const std::exception&) {
      Rethrow();
    }
  }
  /// Throws the exception that is being handled, as an InputError.
  [[noreturn]] void Rethrow() const;
  /// Returns an error that reads "PATH complaint".
  InputError Error(std::string_view complaint) const;
  /// @throws InputError if `bytes` is past the limit.
  void RequireWithinLimit(double bytes) const;
};

/// A way of storing demonstrations. It never runs code from a file.
class Format : public Component {
 public:
  static constexpr Kind kKind{.name = "format", .folder = "formats"};

  /// Whether the source looks like one of its own.
  virtual bool Recognizes(const DataSource& source) const = 0;
  /// Any exception from this or from a Series is reported as a fault of the file.
  virtual Document Read(const DataSource& source) const = 0;
};

inline namespace v1 {

/// The capability of a format that can be written too.
class WritableFormat {
 public:
  static constexpr std::string_view kDescription = "a way to write it";

  virtual ~WritableFormat() = default;

  /// Creates `path`, a draft that then moves up one folder under the same name. Returns sentences
  /// on whatever the format made it fill in or leave out.
  virtual std::vector<std::string> Write(const Dataset& data,
                                         const std::filesystem::path& path) const = 0;
};

}  // namespace v1

}  // namespace myna
