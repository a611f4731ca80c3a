// A study's analysis, as tables, sentences and JSON.
#pragma once

#include <string>
#include <vector>

#include "apps/runner/text_table.h"
#include "apps/study/analysis.h"

namespace myna {

struct TitledTable {
  std::string title;
  TextRows rows;  ///< The first is the header.
};

/// Returns a figure to four digits, or "none" for NaN.
std::string Brief(double value);

std::vector<TitledTable> TablesOf(const Analysis& analysis);
/// Returns sentences on cells that failed, are missing, or warned, each with its count.
std::vector<std::string> WarningsOf(const Analysis& analysis);
/// What `myna sweep --json` prints.
Json ToJson(const Analysis& analysis);

}  // namespace myna
