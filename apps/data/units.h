#pragma once

#include <map>
#include <string>

#include "apps/data/roles.h"

namespace myna {

/// The units that files state for their columns. A format gives them as a series `myna_units` of no
/// rows, whose `columns` name other series and whose `labels` are their units.
class Units {
 public:
  /// Takes that series out of the document, if it has one.
  void TakeFrom(Document& document, const DataSource& source);
  /// Adds the units of those columns of a file that have a role.
  /// @throws InputError, naming the column and both files, if one had another unit before.
  void Adopt(const Units& file, const Roles& roles);

 private:
  struct Stated {
    std::string unit;
    std::string file;
  };

  std::map<std::string, Stated> by_column_;  // In lower case.
};

}  // namespace myna
