#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "apps/data/data_options.h"
#include "core/format.h"

namespace myna {

/// One column of one of a sheet's series.
struct Pick {
  int series;
  int column;
  std::string name;
  std::string key;  ///< By its series and position, such as "action[0]", whatever its name.

  bool operator==(const Pick& other) const {
    return series == other.series && column == other.column;
  }
};

/// Which columns of a sheet are what.
struct Roles {
  std::vector<Pick> observations;
  std::vector<Pick> next_observations;  ///< One for each observation, or none.
  std::vector<Pick> actions;
  std::optional<Pick> reward;
  std::optional<Pick> terminated;
  std::optional<Pick> truncated;
  std::optional<Pick> episode;
  std::optional<Pick> starts;  ///< 1 on an episode's first row.
  std::optional<Pick> ends;    ///< 1 on its last, however it ended.
  /// For each of these single columns that a separate file of actions has too: it, and that file's.
  std::vector<std::pair<Pick, Pick>> shared;

  /// Returns every pick that is read, with the observations first.
  std::vector<Pick> All() const;
};

/// What is known about a sheet besides its series.
struct RoleHints {
  const DataSource& source;
  const Document& document;
  /// The document of a separate file of actions, whose series follow the sheet's first
  /// `own_series`.
  const Document* actions_document;
  int own_series;
  const Spaces* spaces;  ///< The system's, if there is one.
};

/// Adds what it assumes to `notes`.
/// @throws InputError if an option names no column, or two, or the columns have no clear roles.
Roles AssignRoles(const Sheet& sheet, const DataOptions& options, const RoleHints& hints,
                  std::vector<std::string>& notes);

/// Returns the names of the columns that have no role, or of their series if none of its has.
std::vector<std::string> UnusedColumns(const Sheet& sheet, const Roles& roles);

std::vector<std::string> NamesOf(const std::vector<Pick>& picks);
/// Returns the names with commas between, and without the middle of a long list.
std::string ListOf(std::vector<std::string> names);

}  // namespace myna
