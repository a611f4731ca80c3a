// Whether observations, and actions from files of their own, are of the same steps.
#pragma once

#include <string>
#include <vector>

#include "apps/data/roles.h"

namespace myna {

/// Files are paired in order. Notes a pair whose names suggest two recordings.
/// @throws InputError if their counts differ, or a file's namesake is paired with another.
void CheckPairedFiles(const std::vector<DataSource>& observed, const std::vector<DataSource>& acted,
                      std::vector<std::string>& notes);

/// Compares the times, episodes, rewards and flags that both files have. The sheet's series from
/// `own_series` on are those of `acted`. Notes times that differ in a few rows.
/// @throws InputError, naming both files and the row, if they disagree otherwise.
void CheckPairedRows(const Sheet& sheet, int own_series, const Roles& roles,
                     const DataSource& observed, const DataSource& acted,
                     std::vector<std::string>& notes);

}  // namespace myna
