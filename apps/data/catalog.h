#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "apps/data/roles.h"

namespace myna {

/// The columns of some of a sheet's series, in order, and the ways to name them.
class Catalog {
 public:
  /// @throws InputError if there are absurdly many.
  Catalog(const Sheet& sheet, int first, int end, const DataSource& source);

  const std::vector<Pick>& picks() const { return picks_; }

  /// Returns a series, or one of its columns as SERIES[J] or SERIES.NAME, in any letter case.
  /// @throws InputError if two are called so.
  std::vector<Pick> Named(const std::string& name) const;
  /// Returns those that a name, a position or a pattern stands for. A column's own name, such as a
  /// joint's, is looked for in `preferred` first.
  std::vector<Pick> Matching(const std::string& item,
                             const std::vector<Pick>& preferred = {}) const;
  /// Returns the columns of the series whose names pass a test.
  std::vector<Pick> Where(const std::function<bool(std::string_view)>& test) const;
  /// Returns those that the option demonstrations.KEY names.
  /// @throws InputError if an item names none.
  std::vector<Pick> Chosen(const ColumnList& given, std::string_view key,
                           const std::vector<Pick>& preferred = {}) const;
  /// Returns the column that an option names, or else the first of the usual ones that it has.
  std::optional<Pick> One(const std::optional<ColumnList>& given, std::string_view key,
                          const std::vector<std::string>& usual) const;

  std::vector<std::string> SeriesNames() const;

 private:
  const Sheet& sheet_;
  const DataSource& source_;
  std::vector<Pick> picks_;
  std::map<std::string, std::vector<Pick>> by_name_;
};

/// An option's item, split after the last wildcard that stands for groups: "run*" and "q" for
/// run*/q. Without one, `groups` is empty.
struct GroupedName {
  explicit GroupedName(const std::string& item);

  std::string groups;
  std::string name;
};

/// Returns a name without the bytes that are not UTF-8.
std::string Printable(const std::string& name);

}  // namespace myna
