// Tables for other programs, in which a user's text stays text.
#pragma once

#include <string>

#include "apps/runner/text_table.h"

namespace myna {

/// A cell that a spreadsheet would take for a formula gets an apostrophe in front.
std::string ToCsv(const TextRows& rows);
/// Returns a tabular whose first row is its header.
std::string ToLatex(const TextRows& rows);

}  // namespace myna
